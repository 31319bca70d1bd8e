// Grids whose cells share elements, or may. The runtime keeps perl's answer for all of them; a standalone
// file does for most.

#pragma once

#include "src/standalone/versions.hpp"

namespace percuda::standalone {

// Of a variant.
std::optional<DirectSum> as_direct_sum(const ir::Kernel& grid);

// The arrays to which cells add fractions at subscripts that can differ for every cell, such as `$x * $n +
// $y`.
std::vector<ir::ArrayId> arrays_likely_apart(const ir::Kernel& grid, const ir::Inspector& inspector);

// Nothing if the inspector needs copies of the call's arrays.
std::optional<Inspection> prepare_inspection(ir::Inspector inspector, std::vector<ir::ArrayId> kept_apart);

// For a grid whose updates only the runtime can keep in order.
Obstacle obstacle_of_order(const ir::Kernel& grid);

}  // namespace percuda::standalone
