#pragma once

#include "tests/cuda/fake_driver.hpp"
#include "tests/cuda/fixtures.hpp"

namespace percuda::cuda {

// The program links the fake, so the loader knows it by this name.
inline constexpr const char* fake_driver_file = "libfake_cuda_driver.so";

// These count from the start of the test.
inline int calls_to(const char* function) { return fake::controls().calls[function]; }
inline int uploads() { return calls_to("cuMemcpyHtoDAsync_v2"); }
inline int downloads() { return calls_to("cuMemcpyDtoHAsync_v2"); }
inline int allocations() { return calls_to("cuMemAlloc_v2"); }

}  // namespace percuda::cuda
