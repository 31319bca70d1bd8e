#pragma once

// Puts a nest into the form that the model reads. Each loop becomes a For with a counter of its own and
// affine limits. A variable that only the counters decide, such as a subscript or a row, gives way to its
// value. Index checks become guards.

#include <optional>

#include "src/parallel/nests/guards.hpp"

namespace percuda::parallel::nests {

// Where a nest is, and what is gathered about it.
struct Site {
  Draft& draft;
  ir::Kernel& kernel;
  Control& control;
  Affine& affine;
  Guards& guards;
  const Block& entry;              // The straight code before it.
  const ir::VariableSet& exposed;  // What is read before it is set.
  const ir::VariableSet& live;     // What is read after it.
  std::uint32_t& next_label;
};

// Nothing if the nest has a loop that is not affine, a jump out of a loop, or an effect other than a store.
std::optional<Block> canonical_form(const Site& site, const Stmt& nest, const Scope& outside);

// The iterations of a loop in that form.
Scope scope_of(const ir::For& loop, const Scope& outside, Affine& affine);

}  // namespace percuda::parallel::nests
