#pragma once

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// Cuts each light counting loop of a cell into short stretches. A look for the signal to stop would slow
// every trip by half, and now comes only between stretches.
void pace_loops(ir::Kernel& kernel);

// Whether one cell may die while a later one, which perl would never reach, loops for ever.
bool may_outlast_error(const ir::Kernel& kernel);

}  // namespace percuda::schedule
