#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "runtime/runner/specialisation.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/passes/inspector.hpp"

namespace percuda::runtime {

// Runs a grid's inspector (passes/inspector.hpp), and says what to run after it. Threads may share it.
class Inspection {
 public:
  Inspection(Specialisation& grid, ir::Inspector inspector);

  // What to run for the call, if that is known without an inspection; else null.
  Specialisation* known_choice(const Call& call);
  // Whether it may choose another than the grid itself.
  bool may_refine() const { return !inspector_.updated.empty(); }

  Specialisation& inspector() { return compiled_; }
  Call call_of_inspector(const Call& call) const;
  // The grid, or a form of it whose cells update their own elements as any others. Null if cells race, and
  // the interpreter must say where. No array of the call is changed.
  Specialisation* inspect(const Call& call, const CompiledGrid& inspector, const Launch& launch);

 private:
  struct Verdict {
    std::vector<Scalar> key;
    Specialisation* choice;
  };

  // All that the findings depend on, unless the inspector reads elements.
  std::vector<Scalar> key_of(const Call& call) const;
  Specialisation& with_disjoint(const std::vector<ir::ArrayId>& arrays);

  Specialisation& grid_;
  ir::Inspector inspector_;
  Specialisation compiled_;

  threads::ForkSafeMutex mutex_;
  std::deque<Verdict> verdicts_;  // The latest first.
  std::map<std::vector<ir::ArrayId>, Specialisation> refined_;
};

}  // namespace percuda::runtime
