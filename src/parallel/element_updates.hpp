#pragma once

#include "src/parallel/iterations.hpp"

namespace percuda::parallel {

// If the loop does nothing with the array but `$bins[$k]++`, `$top[$k] = max($top[$k], $v)` and the like,
// this makes an Update of each. It gives control code to run once the array has its size.
std::optional<Block> update_elements(Iterations& loop, ArrayId array);

// Whether each store is as in `$out[$k++] = $v`, with a variable that only goes up. Gives that variable.
std::optional<VariableId> cursor_of(const Iterations& loop, ArrayId array);

}  // namespace percuda::parallel
