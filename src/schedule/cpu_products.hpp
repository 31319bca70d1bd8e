#pragma once

// For a loop whose loads each ignore an axis of the grid, as those of a matrix product do. What a trip
// computes from the loads of one side alone, such as `$alpha * $A->[$i][$k]`, is packed into a panel.

#include <optional>
#include <utility>
#include <vector>

#include "src/schedule/places.hpp"

namespace percuda::schedule {

struct Panel {
  bool is_by_row;  // Or else it differs from lane to lane.
  std::vector<std::pair<ir::VariableId, Place>> loads;
  ir::ExprPtr value;       // It reads those variables, and inputs.
  ir::VariableId operand;  // Stands for that in the trip.
};

struct PackedProduct {
  std::vector<Panel> panels;
  ir::Block trip;  // Assignments that load nothing, and can run on any values at all.
};

struct ProductAxes {
  ir::VariableId rows;
  ir::VariableId lanes;
};

// `live` is what is read after the loop. The kernel may gain variables even if the loop is no product.
std::optional<PackedProduct> pack_product(ir::Kernel& kernel, const Places& places, const ir::For& loop,
                                          ProductAxes axes, const ir::VariableSet& live);

}  // namespace percuda::schedule
