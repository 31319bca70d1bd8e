#pragma once

#include <set>

#include "src/analysis/liveness.hpp"

namespace percuda::ir {

// A forward slice: all of a block that depends, through data or control, on some variables and on the
// elements of some arrays. It goes by whole variables, wherever they are assigned. An iteration's own arrays
// carry dependence as variables do; a store to any other array does not.
class Dependents {
 public:
  struct Sources {
    VariableSet variables;
    std::set<ArrayId> arrays;
    std::set<const Expr*> loads;
  };

  // The block must stay where it is.
  Dependents(const Kernel& kernel, const Block& block, Sources sources);

  bool contains(VariableId variable) const { return found_.variables.contains(variable); }
  bool contains(const Stmt& stmt) const { return statements_.contains(&stmt); }
  bool contains(const Expr& expr) const;
  // Whether the statement's own expressions are in the slice, and not merely the tests that lead to it.
  bool is_read_by(const Stmt& stmt) const;

  // The block without the slice.
  Block remainder() const { return remainder_of(block_); }

 private:
  void visit(const Block& block, bool is_controlled);
  void add(const Stmt& stmt);
  Block remainder_of(const Block& block) const;

  const Kernel& kernel_;
  const Block& block_;
  Sources found_;
  std::set<const Stmt*> statements_;
  std::set<LabelId> labels_;  // Of the regions that the slice may leave.
  bool is_past_barrier_ = false;
};

}  // namespace percuda::ir
