#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Removes what has no effect: checks that hold, branches not taken, jumps to the next statement, regions
// that nothing leaves, values that nothing reads, and numbers that nothing sets.
void prune(Kernel& kernel);
// The part of that which needs no knowledge of the code around the block.
void prune_branches(Block& block);

}  // namespace percuda::ir
