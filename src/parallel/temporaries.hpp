#pragma once

#include "src/ir/ir.hpp"

namespace percuda::parallel {

// In `TEST || helper()`, the helper's result is set and read only if TEST is false. Such a temporary gets a
// value before its branch, so that it does not seem to come from the iteration before.
void define_conditional_temporaries(ir::Kernel& kernel);

}  // namespace percuda::parallel
