#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Sets each array's `sharing`. One is disjoint if every access to it has each parallel counter as the same
// subscript. A kernel that `is_race_free` is left as it is.
void find_sharing(Kernel& kernel);

}  // namespace percuda::ir
