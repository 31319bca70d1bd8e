#pragma once

// Finds the counters that can be an axis of a grid, or the time of a serial loop, whatever loops they came
// from.

#include <vector>

#include "src/parallel/nests/steps.hpp"

namespace percuda::parallel::nests {

// One counter of each piece.
using Axis = std::vector<std::size_t>;

// No dependence changes any of them. The last is the one that goes along memory the most.
std::vector<Axis> parallel_axes_of(const Graph& graph);
// No dependence goes back along any of them. Those along which sums go come first, and then the outermost.
std::vector<Axis> time_axes_of(const Graph& graph);
bool is_kept_by(const Graph::Edge& edge, const Axis& axis);

Pieces pinned_along(const Pieces& pieces, const Axis& axis, VariableId coordinate);

}  // namespace percuda::parallel::nests
