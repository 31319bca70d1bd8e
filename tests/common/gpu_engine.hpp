#pragma once

#include <cstdlib>

#include "src/driver/options.hpp"

namespace percuda::tests {

// What the tests of schedules and collectives run on: PERCUDA_TEST_GPU_ENGINE=opencl takes the place of CUDA.
inline Engine gpu_engine() {
  const char* const name = std::getenv("PERCUDA_TEST_GPU_ENGINE");
  return name ? engine_from_name(name).value() : Engine::Gpu;
}

}  // namespace percuda::tests
