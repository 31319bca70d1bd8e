#pragma once

// Distribution, interchange and fusion. Each strongly connected component becomes a grid over all its
// parallel axes, with its other loops inside the cell, and neighbours that agree in their axes become one
// grid.

#include <functional>

#include "src/parallel/nests/axes.hpp"

namespace percuda::parallel::nests {

// Gives the steps for a component that has no parallel axis, or none if one thread is to run it.
using SerialPlanner = std::function<Steps(const Graph&)>;

enum class Fusion {
  IfItGains,
  Greedy,  // Short grids are fused wherever they can be, to save launches.
};

Steps grids_for(const Workshop& shop, const Graph& graph, const SerialPlanner& plan_serial = {},
                Fusion fusion = Fusion::IfItGains);
// A serial loop along the axis, around the grids of one time.
Step loop_along(const Workshop& shop, const Pieces& pieces, const Axis& time,
                const SerialPlanner& plan_serial = {});

}  // namespace percuda::parallel::nests
