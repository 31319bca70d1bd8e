#pragma once

// NVRTC has the device's share of the C library built in, but none of the headers that people include for it.

#include <span>

#include "runtime/cuda/nvrtc.hpp"

namespace percuda::handwritten {

// Stand-ins for those headers, and for <cmath> and <limits>.
std::span<const cuda::Header> c_library_headers();

// The types of <stdint.h> and <stddef.h>.
extern const char* const integer_types;

}  // namespace percuda::handwritten
