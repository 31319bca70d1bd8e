#pragma once

#include <vector>

#include "src/schedule/contributions.hpp"

namespace percuda::schedule {

// A value that each cell makes, and that an engine folds over all cells by the tree of prelude/tree.hpp.
struct Reduction {
  Fold fold;
  ir::VariableId part;   // A cell's own, at its end.
  ir::VariableId total;  // Nothing sets it yet.
};

struct Reductions {
  std::vector<Reduction> all;
  ir::Block epilogue;  // Runs once, after the nest: it checks the totals and puts them into their elements.

  bool round() const;
};

// Of two indices, or two rows, by the ranges of their subscripts.
bool surely_differ(const ir::ExprPtr& one, const ir::ExprPtr& other);
// Whether it is a whole array or made of its rows, and not held in a variable.
bool is_part_of_whole_array(const ir::Expr& array);
// Whether the element exists. `array` is made of rows of a whole array, at any indices.
ir::ExprPtr element_exists(const ir::Kernel& kernel, const ir::ExprPtr& array, const ir::ExprPtr& index);

// Replaces the Updates whose element is the same for all cells, if the nest has no other use for their array.
Reductions privatise_reductions(ir::Kernel& kernel, ir::Parallel& nest);

}  // namespace percuda::schedule
