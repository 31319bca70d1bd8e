#pragma once

#include <set>
#include <utility>
#include <vector>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types counted loops, which may go through an array whose length their body changes.
class CountedLoops {
 public:
  explicit CountedLoops(Typing& all);

  void count(const core::Stmt& stmt, const core::Count& count);
  const core::Stmt* loop_through(const core::Expr& element) const;

  // The loops around here that go through an array.
  const std::vector<const core::Stmt*>& through_arrays() const { return loops_through_; }
  bool may_resize(const core::Stmt& loop) const { return live_counts_.contains(&loop); }
  void start_round() { own_labels_ = 0; }
  // Whether anything has been learnt since the last call.
  bool take_growth() { return std::exchange(has_grown_, false); }

 private:
  const core::Kernel& source_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  Effects& effects_;
  Variables& variables_;
  StatementTyping& statements_;
  ValueTyping& values_;
  ElementTyping& elements_;

  std::set<const core::Stmt*> live_counts_;  // Those whose body may change the length of their array.
  bool has_grown_ = false;
  std::vector<const core::Stmt*> loops_through_;
  std::uint32_t own_labels_ = 0;
};

}  // namespace percuda::specialise
