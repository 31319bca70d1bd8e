#pragma once

#include <optional>

#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// A cell has no stack, so each call of a recursive sub is replaced by its body, to that depth. A deeper call
// bails out. `whole` has the subs, and gets the new variables.
std::optional<Refusal> inline_calls(ir::Kernel& whole, ir::Block& statements, int depth);

}  // namespace percuda::parallel
