#pragma once

#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// Replaces the calls of recursive subs with their bodies, so that cells need no stack of the machine's. A sub
// that leads back to itself becomes a loop, whose stack is among those that this gives. The statements are
// code of `whole`, which gets the new variables.
OrRefusal<std::vector<CallStack>> inline_calls(ir::Kernel& whole, ir::Block& statements);

}  // namespace percuda::parallel
