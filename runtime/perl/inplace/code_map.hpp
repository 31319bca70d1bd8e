#pragma once

// What has been compiled, and the ways out of it. An op has a version for each state in which code has
// reached it. If a guard of that version fails often, the op is compiled again behind that guard.

#include "runtime/machine/code_space.hpp"
#include "runtime/perl/inplace/state.hpp"

namespace percuda::perl::inplace {

struct Exit {
  enum class Kind : std::uint8_t {
    Guard,  // The op is still to be done, for other data.
    Jump,
    // Perl has done an op, and the next is in PL_op.
    AfterOp,
    AfterCall,
    // The same, but it is not to be compiled.
    Final,
  };

  Kind kind = Kind::Final;
  OP* op = nullptr;
  State state;
  int tried = 0;  // For one after an op, how many next ops have been ruled out.
  int taken = 0;
};

struct Version {
  State state;
  bool has_label = false;              // Code can jump to it.
  machine::Address address = nullptr;  // Null until that label's piece is finished.
  int attempts = 1;
  int copies = 0;  // Those that have no label, as they lean on what the code before them has found out.
};

struct CodeMap {
  std::deque<Exit> exits;
  std::unordered_map<const OP*, std::list<Version>> versions;

  Version* find(const OP* op, const State& state) {
    const auto of_op = versions.find(op);
    if (of_op == versions.end()) return nullptr;
    const auto found = std::ranges::find(of_op->second, state, &Version::state);
    return found == of_op->second.end() ? nullptr : &*found;
  }

  // The code for the op, when perl's stacks are up to date.
  machine::Address entry(const OP* op) {
    const Version* const version = find(op, {});
    return version ? version->address : nullptr;
  }
};

}  // namespace percuda::perl::inplace
