#pragma once

#include <optional>
#include <string>

#include "runtime/cuda/compile.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::tests {

// The reason to skip a test that compiles CUDA, if there is one.
inline std::optional<std::string> why_no_nvrtc() {
  try {
    cuda::require_nvrtc();
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace percuda::tests
