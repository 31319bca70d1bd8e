#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Removes what has no effect: checks that hold, branches not taken, jumps to the next statement, regions
// that nothing leaves, and values that nothing reads.
void prune(Kernel& kernel);

}  // namespace percuda::ir
