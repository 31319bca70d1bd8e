#pragma once

#include <llvm/IR/Module.h>

#include <set>

namespace percuda::jit::opencl {

// The functions in which a value is used, also inside constant expressions.
std::set<const llvm::Function*> functions_using(const llvm::Value& value);

// Inlines the prelude's templates and takes their objects apart, until what is left is scalar code that C can
// spell. The device's own compiler does the rest of the optimising.
void flatten(llvm::Module& module);

}  // namespace percuda::jit::opencl
