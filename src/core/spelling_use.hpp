#pragma once

#include "src/core/literals.hpp"

namespace percuda::core {

// How a kernel with no string function could still tell a string such as "0.0" or "007" from its number:
// None, Truth or Copies.
TextUse find_spelling_use(const Kernel& kernel);

}  // namespace percuda::core
