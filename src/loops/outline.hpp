#pragma once

#include "src/loops/plan.hpp"

namespace percuda::loops {

// A grid kernel of its own for the plan's cell or one of its surveys. Its inputs are the variables that it
// needs. In a `padded` array undef means that the element is not there, so the kernel gives up rather than
// store that, or count from the end.
core::Kernel outline(const core::Kernel& host, const Plan& plan, Block cell, const Variables& padded);

}  // namespace percuda::loops
