#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "src/core/core.hpp"

namespace percuda::core {

// By variable: the place among the kernel's `subs` of the one that declares it, or nothing for the kernel.
using Owners = std::vector<std::optional<std::size_t>>;

// Passes each sub the outer variables that it uses, itself or through the subs that it calls, and has it hand
// back those that it assigns. As every call is known, that comes to the same as sharing them.
void pass_captures(Kernel& kernel, const Owners& owners);

}  // namespace percuda::core
