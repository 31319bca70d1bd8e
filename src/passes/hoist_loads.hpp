#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Loads once, before a counted loop, the elements that each of its trips starts by loading alike. LLVM
// cannot, as it must not load for lanes that are off.
void hoist_loads(Kernel& kernel);

}  // namespace percuda::ir
