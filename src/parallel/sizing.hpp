#pragma once

// Gives arrays room for what the loop stores. The sizes are estimates: a store that finds no room bails out.

#include "src/parallel/inspector.hpp"

namespace percuda::parallel {

// The iterations' own arrays that are too large, or of unknown size, to be local to a cell.
struct PrivateBuffers {
  std::set<ArrayId> arrays;
  ExprPtr batch;  // How many iterations have theirs at a time.
};

// Sets the capacities of all such arrays.
PrivateBuffers size_private_arrays(Iterations& loop, const ir::References& references);
// Gives each iteration a row of a shared buffer in place of a large one. This is the last step of planning.
void move_to_buffers(Block& code, Draft& draft, const PrivateBuffers& buffers);

// The lists that may grow, and the buffers for what is added to lists.
std::set<ArrayId> unsized_arrays(Iterations& loop, const ir::References& references);
// Sizes all of them but the axes that a cursor runs along, which `size_outputs` does once its end is known.
void grow_lists(Iterations& loop, const ir::References& references, Unknowns& unknowns);
void size_outputs(Iterations& loop, const ir::References& references, Unknowns& unknowns);

// Sets `is_filled` for each list whose only use is that every iteration stores the item at its own number.
void find_filled_lists(Iterations& loop, const Stmt& whole, const ir::References& references);

}  // namespace percuda::parallel
