#pragma once

#include <optional>

#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// Gives each of the draft's recursions a stack, of private arrays as deep as is assumed: see call_loop.hpp.
// The draft has no lists left.
std::optional<Refusal> make_call_stacks(Draft& draft);

}  // namespace percuda::parallel
