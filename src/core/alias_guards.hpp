#pragma once

#include "src/core/core.hpp"

namespace percuda::core {

// Ends a kernel that has copies or indices where perl has the very scalars, as that is about to show. A plain
// kernel then runs again in its form with aliases.
Die alias_guard(std::string_view construct, std::string_view way_round);

// Whether the kernel has such a guard, or may get one from its types.
bool may_need_aliases(const Kernel& kernel);

}  // namespace percuda::core
