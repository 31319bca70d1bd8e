#pragma once

// An OpenCL program in the disk cache: a line for each kernel, an empty line, and the text.

#include <string>

#include "runtime/jit/toolchain.hpp"

namespace percuda::jit {

std::string entry_for(const OpenClProgram& program);
OpenClProgram program_in(const std::string& entry);

}  // namespace percuda::jit
