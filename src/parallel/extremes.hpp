#pragma once

// Minima and maxima. Each iteration starts from the value that the variable had before the loop, and runs the
// program's own test. So it finds every key that the serial loop would take, and perhaps more.

#include "src/parallel/accumulation.hpp"

namespace percuda::parallel {

// The `group` is the variable, its flag, and what is assigned along with it. `slice` is what depends on them.
std::optional<Extreme> find_extreme(const Iterations& loop, const Carried& carried,
                                    const ir::VariableSet& group, const ir::Dependents& slice);

// For an extreme that nothing goes with: each cell folds its own into a slot.
void reduce(Iterations& loop, const Carried& carried, const Extreme& extreme, const ir::Dependents& slice);
Selection prepare_selection(Iterations& loop, const Carried& carried, const Extreme& extreme,
                            const ir::VariableSet& group, const ir::Dependents& slice);

// A new variable, which says at the end of an iteration whether that has assigned this one.
VariableId flag_assignments(Iterations& loop, VariableId variable);
// A condition for after the loop: whether any iteration has.
ExprPtr mark_assignments(Iterations& loop, VariableId variable);

}  // namespace percuda::parallel
