#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Gives each integer expression its range, and uses that: a test that cannot fail becomes a constant, and
// an operation whose special cases cannot arise becomes a plainer one.
void fold_ranges(Kernel& kernel);

}  // namespace percuda::ir
