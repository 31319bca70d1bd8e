#pragma once

#include "runtime/perl/glue/restart.hpp"
#include "runtime/perl/inplace/code_map.hpp"
#include "runtime/perl/inplace/loops.hpp"
#include "runtime/perl/inplace/op_trees.hpp"
#include "runtime/perl/inplace/prefetch.hpp"
#include "runtime/perl/inplace/profile.hpp"

namespace percuda::perl::inplace {

// One interpreter's in-place code: it counts, compiles what is hot, and runs it.
class Compiler {
 public:
  Compiler();

  // Does PL_op, which has a hook, and perhaps much more. Gives the next op.
  OP* go_on(pTHX) {
    Spot& spot = spot_of(PL_op);
    if (spot.op == PL_op && !is_busy_) return run(aTHX_ spot.address);
    return ++spot.visits < hot_visits_ ? PL_ppaddr[PL_op->op_type](aTHX) : warm_up(aTHX_ spot);
  }

  // Makes the op hot.
  void hurry(const OP* op) { spot_of(op).visits = hot_visits_; }

  // False where no machine code can be made.
  bool has_space();

  // From now on code that returns goes on into its caller, whatever that is.
  void admit_all() { admits_all_ = true; }
  bool admit(OP* op);

  // See Recording::bypass_of. The first makes the flag.
  U8* bypass_for(OP* mark) { return admit(mark) ? &bypasses_[mark] : nullptr; }
  U8* find_bypass(const OP* mark) {
    const auto found = bypasses_.find(mark);
    return found == bypasses_.end() ? nullptr : &found->second;
  }
  bool is_bypassed(const OP* mark) {
    const U8* const flag = find_bypass(mark);
    return flag && *flag;
  }

  CodeMap& map() { return map_; }
  Progress& progress() { return progress_; }
  Errand& errand() { return errand_; }
  Loops& loops() { return loops_; }
  Restarts& restarts() { return restarts_; }
  Prefetches& prefetches() { return prefetches_; }
  // Null unless there is to be a report.
  Profile* profile() { return profile_.get(); }

 private:
  // Ops may share one, and then count together.
  struct Spot {
    const OP* op = nullptr;
    machine::Address address = nullptr;
    int visits = 0;
  };

  Spot& spot_of(const OP* op) {
    return spots_[std::bit_cast<std::uintptr_t>(op) / sizeof(OP*) % spots_.size()];
  }
  OP* do_without_hook(pTHX);
  OP* warm_up(pTHX_ Spot& spot);
  OP* run(pTHX_ machine::Address address);
  bool is_hot(pTHX_ Exit& exit);
  void record(pTHX_ const Exit& exit, machine::ExitNumber number);
  void pin_registers(pTHX);

  std::array<Spot, 1021> spots_{};
  bool is_always_hot_ = environment_variable("PERCUDA_ALWAYS_HOT") == "1";
  int least_visits_ = 0;
  int hot_visits_ = 0;
  int hot_exits_ = 0;
  bool admits_all_ = false;
  bool is_busy_ = false;  // An unsafe signal handler may run Perl code at any moment.

  OpTrees trees_;
  std::unordered_map<const OP*, U8> bypasses_;
  Loops loops_;
  Restarts restarts_;
  Prefetches prefetches_;
  std::unique_ptr<Profile> profile_;
  CodeMap map_;
  std::unique_ptr<machine::CodeSpace> space_;
  machine::CodeSpace::Entry entry_ = nullptr;
  machine::Registers registers_;
  Progress progress_{};
  Errand errand_{};
};

}  // namespace percuda::perl::inplace
