#pragma once

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// Cuts each light counting loop of a cell into short stretches. A look for the signal to stop would slow
// every trip by half, and now comes only between stretches.
void pace_loops(ir::Kernel& kernel);

}  // namespace percuda::schedule
