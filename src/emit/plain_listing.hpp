#pragma once

#include <string>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::emit {

// A file for people: the CUDA of a plain kernel's loops, and then its serial code, which CUDA's compilers
// skip.
std::string list_plain(std::vector<ir::Kernel> loops, const ir::Kernel& serial);

// To be translated into OpenCL C: the grids among the kernels, with one thread for each cell and every check.
std::string list_for_opencl(std::vector<ir::Kernel> kernels);

}  // namespace percuda::emit
