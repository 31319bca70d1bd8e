#pragma once

#include "src/core/core.hpp"

namespace percuda::core {

// Makes a Refill of each `@$target = sort ...` that cannot give a typed array a wrong length for a while. The
// array then need not become a list.
void find_refills(Block& body);

}  // namespace percuda::core
