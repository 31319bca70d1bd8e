#pragma once

// Split tiling of stencils, for a processor. Each core takes a band of rows through several steps of time
// while it is in its cache. The band narrows at each step by the reach of the stencil, so it needs nothing
// from its neighbours, and a second pass fills the wedges between the bands.

#include "src/parallel/nests/steps.hpp"

namespace percuda::parallel::nests {

// Leaves the step as it is unless it is an outermost loop around the grids of a stencil.
void tile_in_time(const Workshop& shop, Step& step);

}  // namespace percuda::parallel::nests
