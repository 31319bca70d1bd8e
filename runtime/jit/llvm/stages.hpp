#pragma once

#include <llvm-c/TargetMachine.h>
#include <llvm-c/Types.h>
#include <llvm/Config/llvm-config.h>

#include <memory>
#include <string>
#include <vector>

#include "runtime/jit/toolchain.hpp"

// From LLVM 18 on, the pass by its plain name is a test that one round leaves nothing to do.
#if LLVM_VERSION_MAJOR >= 18
#define PERCUDA_INSTCOMBINE "instcombine<no-verify-fixpoint>"
#else
#define PERCUDA_INSTCOMBINE "instcombine"
#endif

// Text, to LLVM IR, to an object file or to OpenCL C. Each stage fails with std::runtime_error. They use
// LLVM's C API where it is enough, since the C++ headers take many seconds to compile.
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

Owned<LLVMModuleRef> translate_cuda(const std::string& cuda_text, LLVMContextRef context);
OpenClProgram print_as_opencl(LLVMModuleRef module, const OpenClOptions& options);

// `machine` may be null.
void run_passes(const char* pipeline, LLVMModuleRef module, LLVMTargetMachineRef machine);

// These two serve CUDA text, and are no stages.
std::vector<CudaKernel> read_kernels(const std::string& file, const std::string& text);
std::string reformat(const std::string& text);

}  // namespace percuda::jit
