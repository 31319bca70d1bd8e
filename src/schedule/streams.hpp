#pragma once

#include "src/schedule/tiles.hpp"

namespace percuda::schedule {

// Takes the loads out of the plan's trip: one that all trips share goes ahead of the loop, and one that cells
// share becomes a stream. Returns whether what is left repays tiles.
bool find_streams(ir::Kernel& kernel, const Values& values, TilePlan& plan);

}  // namespace percuda::schedule
