#pragma once

// What the passes and the printers need to know of each Routine.

#include "src/ir/intrinsics.hpp"

namespace percuda::ir {

// The runtime that offloads loops performs it.
bool asks_runtime(Routine routine);
// It takes no longer for a long list, apart from the odd time that this grows.
bool is_quick(Routine routine);
// No list is shorter after it, and none has its elements in another order.
bool only_fills_lists(Routine routine);

}  // namespace percuda::ir
