#pragma once

#include "src/core/core.hpp"

namespace percuda::core {

// Throws Code::Internal if the kernel breaks a rule of core.hpp.
void verify(const Kernel& kernel);

}  // namespace percuda::core
