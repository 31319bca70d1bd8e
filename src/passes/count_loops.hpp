#pragma once

#include "src/analysis/liveness.hpp"

namespace percuda::ir {

// Makes a For of each loop that counts up or down by one, as `for (my $k = 0; $k < $n; $k++)` does. The block
// is part of the kernel, and `live` are the variables that are read after it.
void count_loops(Kernel& kernel, Block& block, const VariableSet& live = {});
inline void count_loops(Kernel& kernel) { count_loops(kernel, kernel.body); }

}  // namespace percuda::ir
