#pragma once

#include <string>

#include "src/ir/ir.hpp"

namespace percuda::emit {

// The parts of the prelude that only some kernels need: boxed values, strings and random numbers. They go
// after the rest.
std::string extra_prelude(const ir::Kernel& kernel);

}  // namespace percuda::emit
