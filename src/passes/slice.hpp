#pragma once

#include <set>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// A backward slice: keeps only what the stores to those arrays depend on, with the checks that guard it. It
// prints nothing, and may go on where the whole kernel fails; its own checks fail with Code::Died. An array
// of the call stays `written` only if the slice stores to it, and whoever runs the slice must then give it a
// copy. Gives the arrays whose elements it uses.
std::set<ArrayId> slice(Kernel& kernel, const std::set<ArrayId>& wanted);

}  // namespace percuda::ir
