#pragma once

#include <vector>

#include "src/core/core.hpp"

namespace percuda::core {

struct InputUse {
  int rank = 0;  // The most subscripts that the kernel applies to it.
  bool written = false;
};

// What the kernel may do with each of its inputs, through whatever variables hold it or its rows.
std::vector<InputUse> find_input_uses(const Kernel& kernel);

}  // namespace percuda::core
