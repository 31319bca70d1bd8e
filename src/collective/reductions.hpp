#pragma once

#include <vector>

#include "src/collective/contributions.hpp"

namespace percuda::ir {

// A value that each cell makes, and that an engine folds over all cells by the tree of prelude/tree.hpp.
struct Reduction {
  Fold fold;
  VariableId part;   // A cell's own, at its end.
  VariableId total;  // Nothing sets it yet.
};

struct Reductions {
  std::vector<Reduction> all;
  Block settlement;  // Runs once, after the nest: it checks the totals and puts them into their elements.

  bool round() const;
};

// Whether the element exists. `array` is made of rows of a whole array, at any indices.
ExprPtr element_exists(const Kernel& kernel, const ExprPtr& array, const ExprPtr& index);

// Replaces the Updates whose element is the same for all cells, if the nest has no other use for their array.
Reductions privatise_reductions(Kernel& kernel, Parallel& nest);

}  // namespace percuda::ir
