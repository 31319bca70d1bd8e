#pragma once

// What the cost model expects of a call, for `explain`.

#include <span>

#include "src/driver/cost_model.hpp"
#include "src/driver/explanation.hpp"
#include "src/parallel/parallelise.hpp"

namespace percuda {

struct KnownCall {
  ir::CallShape shape;  // An input that is a list is its length.
  cost::Job arrays;     // With only its arrays added.
  cost::Machine machine;
};

Forecast forecast_grid(const ir::Kernel& grid, const KnownCall& call);
Forecast forecast_plain(const ir::Kernel& kernel, const parallel::Parallelised& plan, const KnownCall& call);

}  // namespace percuda
