#pragma once

#include <vector>

#include "src/schedule/candidates.hpp"
#include "src/schedule/tiles.hpp"

namespace percuda::schedule {

// The shapes of tile that fit a multiprocessor, from the one that should be quickest for this call.
std::vector<Schedule> tile_shapes(const ir::Kernel& kernel, const TilePlan& plan, const ir::CallShape& call,
                                  const Target& target);

}  // namespace percuda::schedule
