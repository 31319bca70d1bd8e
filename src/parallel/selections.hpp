#pragma once

#include "src/parallel/inspector.hpp"
#include "src/parallel/scalars.hpp"

namespace percuda::parallel {

// One inspector runs up to three times: to find the best key, then the iteration that has it, and then for
// that iteration alone, to hand over its values.
std::optional<Refusal> plan_selection(Iterations& loop, const Selection& selection, Unknowns unknowns);

}  // namespace percuda::parallel
