#pragma once

#include "src/driver/explanation.hpp"
#include "src/driver/forecast.hpp"
#include "src/driver/program.hpp"

namespace percuda {

// `typed` is the program's kernel for the call. It may be null for a grid kernel, and the call for either
// kind.
Explanation explain(const Program& program, const ir::Kernel* typed, const KnownCall* call);

}  // namespace percuda
