#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Gives each innermost loop of a plain kernel a quick twin, behind a test that is made once: that its indices
// are in range from the first trip to the last, and that the rows which it stays in exist. If the test fails,
// the loop as it was does the first trip, which may make those rows, and if it then fails again, all the
// others.
void guard_inner_loops(Kernel& kernel);

}  // namespace percuda::ir
