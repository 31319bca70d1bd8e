// Finds and loads NVIDIA's libraries. None is ever unloaded, as they keep threads and exit handlers.

#pragma once

#include <string>

#include "runtime/cuda/api.hpp"

namespace percuda::cuda {

// PERCUDA_CUDA_DRIVER, or else the system's. Loading does not start CUDA. Throws Code::Unavailable.
api::Driver load_driver();

// The path of PERCUDA_NVRTC, or else of an installed NVRTC, of that major version if there is a choice.
// Loads nothing. Throws Code::Unavailable.
std::string find_nvrtc(int preferred_major);
// Throws Code::Unavailable.
api::Nvrtc load_nvrtc(const std::string& path);

}  // namespace percuda::cuda
