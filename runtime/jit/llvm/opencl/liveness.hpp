#pragma once

#include <llvm/IR/Instruction.h>

#include <vector>

namespace percuda::jit::opencl {

// The values that are computed before the instruction and needed after it, in the function's order.
std::vector<const llvm::Instruction*> live_across(const llvm::Instruction& point);

}  // namespace percuda::jit::opencl
