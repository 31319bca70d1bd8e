#pragma once

#include <string>
#include <vector>

#include "runtime/cuda/compile.hpp"
#include "runtime/jit/toolchain.hpp"

namespace percuda::handwritten {

// Compiles someone's CUDA as nvcc would compile its device code, through the disk cache. An error in the text
// is a Code::Syntax, at its place.
std::string compile_source(const std::string& file, const std::string& text, int architecture,
                           cuda::Output output);

// The kernels that the text declares when it is compiled for that architecture.
std::vector<jit::CudaKernel> declarations_in(const std::string& file, const std::string& text,
                                             int architecture);

}  // namespace percuda::handwritten
