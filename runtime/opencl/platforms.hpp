#pragma once

#include <span>

#include "runtime/opencl/library.hpp"
#include "runtime/opencl/opencl.hpp"
#include "runtime/opencl/translation.hpp"

namespace percuda::opencl {

// A device as its platform describes it.
struct Listed {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  Description description;
  Dialect dialect;
  devices::DeviceRates rates;
  std::size_t most_parameter_bytes = 0;
};

// By ordinal. Throws Code::Unavailable if there is none.
std::span<const Listed> listed_devices();

}  // namespace percuda::opencl
