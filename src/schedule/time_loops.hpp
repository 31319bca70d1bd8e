#pragma once

// Serial code around nests, run by every thread of one GPU kernel alike. Each thread has its own copy of the
// scalars, so only arrays need barriers.

#include <set>

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// An array with none but constant subscripts, which no nest writes, becomes variables that are stored at the
// end.
void promote_elements_to_scalars(ir::Kernel& kernel);

// Puts each serial write to a shared array, and each Print, in a nest of one cell.
void leave_stores_to_one_thread(ir::Kernel& kernel);

// Nests go by their first counter.
struct Barriers {
  std::set<ir::VariableId> before;
  std::set<ir::VariableId> after;
};

// Nests with the same extents deal their cells to the same threads, unless they are `dealt_otherwise`. So a
// nest needs no barrier if each cell has only its own elements, in every nest.
Barriers place_barriers(const ir::Kernel& kernel, const std::set<ir::VariableId>& dealt_otherwise);

}  // namespace percuda::schedule
