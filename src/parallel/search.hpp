#pragma once

#include "src/parallel/inspector.hpp"

namespace percuda::parallel {

// For a loop that `last` or `return` may leave. An inspector finds the first iteration that would leave or
// fail, and the count is lowered to those before it. Serial code goes on from there.
std::optional<Refusal> plan_search(Iterations& loop, const Unknowns& unknowns);

}  // namespace percuda::parallel
