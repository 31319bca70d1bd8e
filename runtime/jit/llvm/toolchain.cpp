#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/Support/ErrorHandling.h>

#include <new>
#include <sstream>
#include <stdexcept>

#include "runtime/jit/llvm/stages.hpp"

namespace percuda::jit {
namespace {

std::string take_message(char* text) { return Owned<char*>(text, LLVMDisposeMessage).get(); }

// A named CPU loses the features that the host lacks, so that no name can lead to an illegal instruction.
Target target_for(const std::string& cpu) {
  Target target{.triple = take_message(LLVMGetDefaultTargetTriple()),
                .cpu = cpu.empty() ? take_message(LLVMGetHostCPUName()) : cpu};
  std::istringstream features(take_message(LLVMGetHostCPUFeatures()));
  for (std::string feature; std::getline(features, feature, ',');) {
    if (cpu.empty() || feature.starts_with('-')) target.features.push_back(feature);
  }
#ifdef __x86_64__
  // What LLVM calls a processor newer than itself, and Clang does not accept.
  if (cpu.empty() && target.cpu == "generic") target.cpu = "x86-64";
#endif
  return target;
}

// Left to itself, LLVM prints an error and exits.
class ErrorTrap {
 public:
  explicit ErrorTrap(LLVMContextRef context) {
    LLVMContextSetDiagnosticHandler(context, note, &log_);
    // Unwinding through LLVM leaks what it had allocated, which is better than ending the user's program.
    LLVMInstallFatalErrorHandler([](const char* reason) { throw std::runtime_error(reason); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  }
  ErrorTrap(const ErrorTrap&) = delete;
  ErrorTrap& operator=(const ErrorTrap&) = delete;
  ~ErrorTrap() {
    LLVMResetFatalErrorHandler();
    llvm::remove_bad_alloc_error_handler();
  }

  void check() const {
    if (!log_.empty()) throw std::runtime_error(log_);
  }

 private:
  static void note(LLVMDiagnosticInfoRef diagnostic, void* log) {
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError) {
      *static_cast<std::string*>(log) += take_message(LLVMGetDiagInfoDescription(diagnostic)) + '\n';
    }
  }

  std::string log_;
};

std::string compile(const std::string& cpp_text, const std::string& cpu) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser();
  const Target target = target_for(cpu);
  const Owned<LLVMContextRef> context(LLVMContextCreate(), LLVMContextDispose);
  LLVMContextSetDiscardValueNames(context.get(), 1);
  ErrorTrap trap(context.get());
  std::string object = generate_object(translate(cpp_text, target, context.get()).get(), target);
  trap.check();
  return object;
}

OpenClProgram to_opencl(const std::string& cuda_text, const OpenClOptions& options) {
  const Owned<LLVMContextRef> context(LLVMContextCreate(), LLVMContextDispose);
  ErrorTrap trap(context.get());
  OpenClProgram program = print_as_opencl(translate_cuda(cuda_text, context.get()).get(), options);
  trap.check();
  return program;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Toolchain percuda_toolchain_5{compile, to_opencl,
                                                                              read_kernels, reformat};

}  // namespace percuda::jit
