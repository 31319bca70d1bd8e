#pragma once

#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::ir {

// Roughly how many operations a call performs. A loop is taken to go round as often as the largest input,
// extent or constant in the tests that end it.
double estimate_work(const Kernel& kernel, const CallShape& call);

}  // namespace percuda::ir
