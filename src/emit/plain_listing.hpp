#pragma once

#include <string>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::emit {

// A file for people: the CUDA of a plain kernel's loops, and then its serial code, which CUDA's compilers
// skip.
std::string list_plain(std::vector<ir::Kernel> loops, const ir::Kernel& serial);

}  // namespace percuda::emit
