#pragma once

// Turns branches into selects.

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// Appends the block without its branches. False if it has more than assignments and branches.
bool turn_branches_into_selects(ir::Kernel& kernel, const ir::Block& block, ir::Block& into);

// For lanes, which would otherwise test whether any of them takes each side, and often mispredict that. It
// takes branches of a few cheap assignments, which load only what their test does.
void convert_short_branches(ir::Kernel& kernel);

}  // namespace percuda::schedule
