#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <algorithm>
#include <stdexcept>

#include "runtime/jit/llvm/stages.hpp"

namespace percuda::jit {
namespace {

// The text is built of many small templates. Each is tidied once, before it is copied into its callers.
constexpr const char* inlining =
    "function(lower-expect,sroa,early-cse,simplifycfg),"
    "always-inline,cgscc(inline,function-attrs,function(sroa,early-cse,simplifycfg)),globaldce";

// The part of -O2 that matters to our text, most of which is vectorised already.
constexpr const char* optimising =
    "function("
    // Loops over lanes and tiles are unrolled, so that the arrays that they index become registers.
    PERCUDA_INSTCOMBINE
    ",simplifycfg,loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion,loop-unroll-full),sroa,"
    // What is left are the kernel's own loops.
    "early-cse<memssa>,jump-threading," PERCUDA_INSTCOMBINE
    ",simplifycfg,gvn,loop-mssa(licm),"
    // Interleaving would leave up to 31 trips of each loop to scalar code.
    "loop-vectorize<interleave-forced-only>,"
    "loop-unroll<O2;no-partial;no-runtime;no-peeling>,sroa,vector-combine," PERCUDA_INSTCOMBINE
    ",dse,adce,div-rem-pairs,"
    "simplifycfg)";

// The time of those passes, and then that of the register allocator, grows with the square of a function's
// blocks.
constexpr unsigned most_blocks_to_optimise = 2000;
constexpr unsigned most_blocks_to_allocate_well = 8000;

unsigned blocks_of_largest_function(LLVMModuleRef module) {
  unsigned most = 0;
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function)) {
    most = std::max(most, LLVMCountBasicBlocks(function));
  }
  return most;
}

[[noreturn]] void throw_message(char* text, void (*dispose)(char*)) {
  const Owned<char*> owned(text, dispose);
  throw std::runtime_error(text);
}

Owned<LLVMTargetMachineRef> machine_for(const Target& target, LLVMCodeGenOptLevel level) {
  LLVMTargetRef architecture = nullptr;
  char* error = nullptr;
  if (LLVMGetTargetFromTriple(target.triple.c_str(), &architecture, &error)) {
    throw_message(error, LLVMDisposeMessage);
  }
  std::string features;
  for (const std::string& feature : target.features) features += (features.empty() ? "" : ",") + feature;
  return {LLVMCreateTargetMachine(architecture, target.triple.c_str(), target.cpu.c_str(), features.c_str(),
                                  level, LLVMRelocPIC, LLVMCodeModelSmall),
          LLVMDisposeTargetMachine};
}

}  // namespace

void run_passes(const char* pipeline, LLVMModuleRef module, LLVMTargetMachineRef machine) {
  const Owned<LLVMPassBuilderOptionsRef> options(LLVMCreatePassBuilderOptions(),
                                                 LLVMDisposePassBuilderOptions);
  if (LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options.get())) {
    throw_message(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage);
  }
}

std::string generate_object(LLVMModuleRef module, const Target& target) {
  if (LLVMGetNamedGlobal(module, "llvm.global_ctors"))
    throw std::runtime_error("a global needs an initialiser to run, and the linker runs none");
  const unsigned blocks = blocks_of_largest_function(module);
  const Owned<LLVMTargetMachineRef> machine = machine_for(
      target, blocks <= most_blocks_to_allocate_well ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone);
  run_passes(inlining, module, machine.get());
  if (blocks <= most_blocks_to_optimise) run_passes(optimising, module, machine.get());
  LLVMMemoryBufferRef buffer = nullptr;
  char* error = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine.get(), module, LLVMObjectFile, &error, &buffer)) {
    throw_message(error, LLVMDisposeMessage);
  }
  const Owned<LLVMMemoryBufferRef> object(buffer, LLVMDisposeMemoryBuffer);
  return {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

}  // namespace percuda::jit
