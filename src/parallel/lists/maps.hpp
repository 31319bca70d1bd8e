#pragma once

#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// Takes away the lists that an iteration fills with one item for each trip of an inner loop, as `map` does:
//
// - If one later loop goes through the list, that loop makes each item as it needs it.
// - If the list only becomes a row of a result, its items go straight there. The inner loop can then be an
//   axis of the grid.
void fuse_maps(Draft& draft, ir::Block& iteration);

}  // namespace percuda::parallel
