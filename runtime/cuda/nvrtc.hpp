// One run of NVRTC, for generated and for hand-written CUDA.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/cuda/compile.hpp"

namespace percuda::cuda {

struct Header {
  const char* name;
  const char* text;
};

struct NvrtcInput {
  std::string file;  // What the log calls the text.
  const std::string& text;
  std::vector<std::string> flags;  // All but the architecture's.
  std::span<const Header> headers;
};

// Thrown if the text or the flags are at fault.
struct Rejection {
  std::string log;
};

// NVRTC 13 has dropped the older cards, and what it makes needs a driver for CUDA 13.
bool needs_nvrtc_12(int architecture);
// The path of the NVRTC that suits the architecture and the driver. Throws Code::Unavailable.
std::string find_nvrtc_for(int architecture);
// Changes whenever the library does. It loads nothing.
std::string identify_nvrtc(const std::string& path);

// Throws Rejection; and Code::Option, or for Output::Loadable Code::Unavailable, if this NVRTC cannot serve.
std::string run_nvrtc(const std::string& path, const NvrtcInput& input, int architecture, Output output);

}  // namespace percuda::cuda
