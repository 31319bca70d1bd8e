#pragma once

#include "runtime/devices/code.hpp"
#include "runtime/jit/toolchain.hpp"

namespace percuda::opencl {

// What the text may rely on. The default is any device with doubles.
struct Dialect {
  int architecture = 0;  // 90 for sm_90, if it may have PTX in it.
  bool has_warps = false;
  bool has_doubles = true;
  bool rounds_floats = false;  // Their quotients and roots, as it is asked to with a build option.
  bool is_processor = false;
};

// A whole file of OpenCL C 1.2. Needs no device, and does not start OpenCL. Throws Code::Unavailable without
// LLVM.
jit::OpenClProgram translate(const devices::Source& source, const Dialect& dialect);

// The same for people, and for any device with doubles.
std::string list(const std::string& cuda_text);

}  // namespace percuda::opencl
