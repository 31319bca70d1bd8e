#pragma once

#include <map>
#include <set>
#include <vector>

#include "src/analysis/liveness.hpp"
#include "src/ir/ir.hpp"

namespace percuda::ir {

// What differs between iterations of a parallel loop that run in step and differ in one counter.
class Divergence {
 public:
  // `varying` are any other variables that the body is given, and that differ.
  Divergence(const Kernel& kernel, const Block& body, VariableId counter, VariableSet varying = {});

  VariableId counter() const { return counter_; }
  bool varies(VariableId variable) const { return varying_.contains(variable); }
  bool varies(const Expr& expr) const;
  // Whether it goes up by one from each iteration to the next.
  bool is_consecutive(const Expr& expr) const;
  // Whether the iterations may part ways in this If, For or Region, to meet again at its end.
  bool diverges(const Stmt& stmt) const { return divergent_.contains(&stmt); }
  bool ever_diverges() const { return !divergent_.empty(); }
  // Whether iterations that are not at this assignment still need the variable's old value.
  bool keeps_others(const Stmt& assignment) const { return keeping_.contains(&assignment); }

 private:
  // `waiting` is what is live for the iterations that have parted from those in the block.
  void visit(const Block& block, const VariableSet& waiting);
  void visit_nested(const Stmt& stmt, const VariableSet& waiting);
  void note_leave(LabelId label);

  const Kernel& kernel_;
  VariableId counter_;
  Liveness liveness_;
  std::multimap<VariableId, ExprPtr> values_;
  VariableSet varying_;
  std::set<const Stmt*> divergent_;
  std::set<const Stmt*> keeping_;
  std::vector<const Stmt*> enclosing_;
};

}  // namespace percuda::ir
