#pragma once

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// Makes a For of each loop that only counts, as `for (my $k = 0; $k < $n; $k++)` does.
void count_loops(ir::Kernel& kernel);

// If `step` is all that changes its variable in the trip, adds one, and is tested by `stays` against what
// does not change: the first value that fails the test. Else null.
ir::ExprPtr end_of_count(const ir::Expr& stays, const ir::Assign& step, const ir::Block& trip);

}  // namespace percuda::schedule
