#pragma once

// Gives arrays room for what the loop stores. The sizes are estimates: a store that finds no room bails out.

#include "src/parallel/inspector.hpp"

namespace percuda::parallel {

// Sets the capacities of the iterations' own arrays. Gives those that are too large, or of unknown size, to
// be local to a cell.
std::set<ArrayId> size_private_arrays(Iterations& loop, const ir::References& references);
// Gives each iteration a row of a shared buffer in place of such an array. This is the last step of planning.
void move_to_buffer(Block& code, ir::Kernel& kernel, ArrayId array);

// The lists that may grow, and the buffers for what is added to lists.
std::set<ArrayId> unsized_arrays(Iterations& loop, const ir::References& references);
// Sizes all of them but the axes that a cursor runs along, which `size_outputs` does once its end is known.
void grow_lists(Iterations& loop, const ir::References& references, Unknowns& unknowns);
void size_outputs(Iterations& loop, const ir::References& references, Unknowns& unknowns);

}  // namespace percuda::parallel
