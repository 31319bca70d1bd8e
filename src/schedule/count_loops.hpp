#pragma once

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// Makes a For of each loop that only counts, as `for (my $k = 0; $k < $n; $k++)` does.
void count_loops(ir::Kernel& kernel);

}  // namespace percuda::schedule
