#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Joins neighbouring tests that leave the same region. Lowering took `&&` and `||` apart for the analyses; as
// one test they cost a loop one branch.
void join_exits(Kernel& kernel);

}  // namespace percuda::ir
