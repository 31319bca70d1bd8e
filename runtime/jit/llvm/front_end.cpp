#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Tooling/Tooling.h>
#include <llvm-c/Core.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "runtime/jit/llvm/stages.hpp"

namespace percuda::jit {
namespace {

constexpr const char* file_name = "/kernel.cpp";

using Words = std::vector<std::string>;

Words common_flags() {
  Words words{"--no-default-config", "-nostdinc", "-fsyntax-only", "-w", "-fno-exceptions", "-fno-rtti"};
  const auto add = [&](std::initializer_list<std::string> flags) { words.insert(words.end(), flags); };
  // The compiler's own limits on nesting are above Clang's default.
  add({"-fbracket-depth=8192"});
  // With carets, Clang prints its count of errors to standard error. Our log has options of its own.
  add({"-fno-caret-diagnostics"});
  // IR that is meant to be optimised, but by our own passes.
  add({"-O2", "-Xclang", "-disable-llvm-passes"});
  return words;
}

Words flags_for(const Target& target) {
  Words words{"--target=" + target.triple, "-std=c++20", "-fPIC", "-fno-stack-protector"};
  const auto add = [&](std::initializer_list<std::string> flags) { words.insert(words.end(), flags); };
  add({"-fno-unwind-tables", "-fno-asynchronous-unwind-tables"});
  // `off` still obeys the text's pragmas.
  add({"-ffp-contract=off", "-fno-math-errno", "-mprefer-vector-width=512"});
  // Without one, LLVM does not align the stack, and spilled vectors straddle cache lines.
  add({"-fno-omit-frame-pointer"});
  // The driver spells these differently for each architecture. An empty name tunes for the target CPU.
  add({"-Xclang", "-target-cpu", "-Xclang", target.cpu, "-Xclang", "-tune-cpu", "-Xclang", ""});
  for (const std::string& feature : target.features) add({"-Xclang", "-target-feature", "-Xclang", feature});
  return words;
}

// The tooling destroys its action, so the module has to be passed out.
class KeepModule : public clang::EmitLLVMOnlyAction {
 public:
  KeepModule(llvm::LLVMContext* context, std::unique_ptr<llvm::Module>& result)
      : EmitLLVMOnlyAction(context), result_(result) {}

 private:
  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    result_ = takeModule();
  }

  std::unique_ptr<llvm::Module>& result_;
};

Owned<LLVMModuleRef> run_clang(const std::string& cpp_text, const Words& flags, LLVMContextRef context) {
  Words command_line = common_flags();
  command_line.insert(command_line.begin(), "clang++");
  command_line.insert(command_line.end(), flags.begin(), flags.end());
  command_line.emplace_back(file_name);

  // Clang sees this one file, and nothing of the machine's.
  const auto disk = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  disk->addFile(file_name, 0, llvm::MemoryBuffer::getMemBuffer(cpp_text));
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), disk);

  std::string log;
  llvm::raw_string_ostream log_stream(log);
#if LLVM_VERSION_MAJOR >= 21
  clang::DiagnosticOptions options;
#else
  auto* const options = new clang::DiagnosticOptions;  // The printer owns it.
#endif
  clang::TextDiagnosticPrinter printer(log_stream, options);

  std::unique_ptr<llvm::Module> module;
  clang::tooling::ToolInvocation invocation(
      command_line, std::make_unique<KeepModule>(llvm::unwrap(context), module), files.get());
  invocation.setDiagnosticConsumer(&printer);
  if (!invocation.run() || !module) throw std::runtime_error(log);
  return {llvm::wrap(module.release()), LLVMDisposeModule};
}

}  // namespace

Owned<LLVMModuleRef> translate(const std::string& cpp_text, const Target& target, LLVMContextRef context) {
  return run_clang(cpp_text, flags_for(target), context);
}

// As with NVRTC, products may be fused unless the text forbids it, and loops may be endless.
Owned<LLVMModuleRef> translate_cuda(const std::string& cuda_text, LLVMContextRef context) {
  return run_clang(cuda_text,
                   {"-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_75", "-nocudainc", "-nocudalib",
                    "-std=c++20", "-ffp-contract=fast", "-fno-builtin", "-fno-finite-loops",
                    "-fno-strict-aliasing", "-fno-discard-value-names", "-Wno-c++11-narrowing"},
                   context);
}

}  // namespace percuda::jit
