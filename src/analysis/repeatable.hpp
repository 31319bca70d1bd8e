#pragma once

#include <optional>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Whether a run that failed at this place may have stored to an argument that the kernel also loads from. If
// not, the sub can be run again from its start: it will meet the same data, and make the same stores.
bool may_have_changed_input(const Kernel& kernel, const std::optional<Location>& failure);

}  // namespace percuda::ir
