#pragma once

#include <string>

#include "runtime/jit/llvm/opencl/expressions.hpp"
#include "runtime/jit/toolchain.hpp"

namespace percuda::jit::opencl {

// How the threads of a block meet.
enum class Meetings {
  Together,  // At a barrier for each meeting, if there are any.
  // OpenCL wants all threads at one and the same barrier. So a thread that meets or ends goes to the one
  // that the function has, and is sent back from there to where it was.
  InTurns,
  // One work-item runs each thread in turn as far as its next meeting, and keeps its live values.
  InOneWorkItem,
};

Meetings meetings_of(const llvm::Function& function, const OpenClOptions& options);

// Whether it needs the support text's `pc_Warp`s.
bool needs_warps(const llvm::Function& function, Meetings meetings);

// The variables and statements of a function. Its blocks are joined by `goto`.
std::string spell_body(Expressions& spelling, const llvm::Function& function, Meetings meetings);

}  // namespace percuda::jit::opencl
