#pragma once

// Puts an iteration into the forms that the matchers of sums and extremes know. Its meaning stays the same.

#include "src/parallel/iterations.hpp"

namespace percuda::parallel {

// `next unless TEST; REST` becomes `if (TEST) { REST }`, and so does an early `return` of a helper.
void nest_early_exits(Block& block);
// `$x = TEST ? VALUE : $x` becomes `$x = VALUE if TEST`.
void assign_in_branches(Block& block, const ir::VariableSet& live);
// In `$sums[$i] = $sums[$i - 1] + $v`, a variable carries the element from one iteration to the next.
void carry_element_in_variable(Iterations& loop, const ir::References& references);

}  // namespace percuda::parallel
