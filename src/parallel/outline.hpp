#pragma once

#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// Splits a planned draft: each Parallel becomes a part, and what is left the control code. A Parallel with no
// axes holds serial code around grids. `tests` gets what the control code tests before it launches, in words.
OrRefusal<Offload> outline(Draft draft, ir::Block sketch, std::vector<std::string>& tests);

// The same part for a grid whose extents need more than 32 bits.
ir::Kernel with_wide_indices(ir::Kernel part);

}  // namespace percuda::parallel
