#pragma once

#include "src/parallel/nests/steps.hpp"

namespace percuda::parallel::nests {

// The control code for the steps, with a Parallel for each launch. `is_on_gpu` is a Bool.
Block launches_for(const Site& site, const Nest& nest, const Steps& steps, const ExprPtr& is_on_gpu);

}  // namespace percuda::parallel::nests
