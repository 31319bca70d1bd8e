#pragma once

#include <llvm-c/Types.h>

#include <memory>
#include <string>
#include <vector>

#include "runtime/jit/toolchain.hpp"

// Text, to LLVM IR, to an object file. Each stage fails with std::runtime_error. They use LLVM's C
// API where it is enough, since the C++ headers take many seconds to compile.
namespace percuda::jit {

struct Target {
  std::string triple;
  std::string cpu;
  std::vector<std::string> features;  // Such as "+avx2" and "-avx512f".
};

// Owns a handle of the C API.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

Owned<LLVMModuleRef> translate(const std::string& cpp_text, const Target& target, LLVMContextRef context);
std::string generate_object(LLVMModuleRef module, const Target& target);

// These two serve CUDA text, and are no stages.
std::vector<CudaKernel> read_kernels(const std::string& file, const std::string& text);
std::string reformat(const std::string& text);

}  // namespace percuda::jit
