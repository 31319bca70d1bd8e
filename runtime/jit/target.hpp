#pragma once

#include <string>

namespace percuda::jit {

// PERCUDA_CPU, or an empty string for the host's own.
std::string chosen_cpu();

// Differs between machines for which LLVM may choose different instructions.
std::string host_fingerprint();

}  // namespace percuda::jit
