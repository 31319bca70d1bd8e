#pragma once

// Sweeps in place, and the tables of dynamic programming. The loops are skewed until no dependence goes back
// along any of them. They can then be tiled, and the tiles on one diagonal are independent.

#include "src/parallel/nests/steps.hpp"

namespace percuda::parallel::nests {

// None unless that gives a span below `span_to_beat`.
Steps as_wavefront(const Workshop& shop, const Graph& graph, std::size_t span_to_beat);

}  // namespace percuda::parallel::nests
