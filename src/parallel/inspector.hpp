#pragma once

// An inspector is a grid that runs before the loop's own, changes nothing of the program's, and finds out
// something that the loop's grid needs: where a search ends, say. It is a slice of the iteration.

#include <optional>
#include <set>

#include "src/parallel/iterations.hpp"

namespace percuda::parallel {

// What an inspector must do without, for now.
struct Unknowns {
  ir::VariableSet variables;    // Carried ones, whose values at the start of an iteration are not known.
  std::set<ArrayId> contended;  // Iterations may touch each other's elements.
  std::set<ArrayId> unsized;    // They have not yet been given room for what is stored.
};

// The cell with no effects but its writes to the `outputs`. Nothing if one of those cannot be computed.
std::optional<Block> inspector_of(const ir::Kernel& kernel, const Block& cell,
                                  const std::set<ArrayId>& outputs, const Unknowns& unknowns);

}  // namespace percuda::parallel
