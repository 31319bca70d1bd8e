#pragma once

#include <optional>

#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::schedule {

// Operations on fractions, with a product and the sum that it may be fused with as one.
struct Operations {
  double of_floats = 0;
  double of_doubles = 0;
};

// The least that a call asks of a machine, whatever the schedule.
struct Demands {
  double bytes = 0;                      // Each array counts once if it is loaded, and once if it is stored.
  std::optional<Operations> operations;  // Nothing if the data decide how long a loop runs.
};

Demands demands_of(ir::Kernel kernel, const ir::CallShape& call);

}  // namespace percuda::schedule
