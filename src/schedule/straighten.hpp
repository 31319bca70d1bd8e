#pragma once

#include "src/ir/ir.hpp"
#include "src/ir/walk.hpp"

namespace percuda::schedule {

// Spells each index and each test of integers in counters, inputs and extents, in place of the variables that
// hold them. It unrolls short loops and drops the branches that are then not taken. `simplify` sees each
// expression after its operands, and what it settles is followed up in the same way.
void straighten(ir::Kernel& kernel, const ir::ExprRewrite& simplify = {});

}  // namespace percuda::schedule
