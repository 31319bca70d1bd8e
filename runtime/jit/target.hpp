#pragma once

#include <string>

namespace percuda::jit {

// PERCUDA_CPU, or an empty string for the host's own.
std::string chosen_cpu();

}  // namespace percuda::jit
