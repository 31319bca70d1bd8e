#pragma once

#include <string>

#include "runtime/jit/llvm/opencl/expressions.hpp"

namespace percuda::jit::opencl {

// The variables and statements of a function. Its blocks are joined by `goto`.
//
// OpenCL wants all threads of a block to come to one and the same barrier. So if they may not
// `stay_together`, a thread that meets or ends goes to the one barrier that the function has, and is sent
// back from there to where it was.
std::string spell_body(Expressions& spelling, const llvm::Function& function, bool stay_together);

// Whether threads exchange values in it, or in any way need the support text's `pc_Warp`s.
bool needs_warps(const llvm::Function& function, bool stay_together);

}  // namespace percuda::jit::opencl
