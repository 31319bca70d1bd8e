#pragma once

#include <vector>

#include "src/core/core.hpp"

namespace percuda::core {

struct InputUse {
  int rank = 0;  // The most subscripts that the kernel applies to it.
  bool written = false;
};

// What the kernel may do with each of its inputs, through whatever variables hold it or its rows. It does not
// follow a reference into another array, or into a helper that is not inlined.
std::vector<InputUse> find_input_uses(const Kernel& kernel);

}  // namespace percuda::core
