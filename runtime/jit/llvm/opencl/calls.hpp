#pragma once

#include <string>

#include "runtime/jit/llvm/opencl/expressions.hpp"

namespace percuda::jit::opencl {

// The name that a function has in OpenCL C, if it is only declared here: NAME of the label `opencl.NAME`, or
// `opencl.NAME.overload`. Else empty.
std::string builtin_called_by(const llvm::CallInst& call);

// Each after a comma, but the first.
std::string spell_arguments(Expressions& spelling, const llvm::CallInst& call);

// The statement that makes a call: of a function, of an intrinsic or of PTX.
std::string spell_call(Expressions& spelling, const llvm::CallInst& call);

}  // namespace percuda::jit::opencl
