// From CUDA C++ to OpenCL C 1.2: Clang compiles the templates away, and its IR is printed as C.

#include <fmt/core.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "runtime/jit/llvm/opencl/body.hpp"
#include "runtime/jit/llvm/opencl/flatten.hpp"
#include "runtime/jit/llvm/stages.hpp"

namespace percuda::jit {
namespace opencl {
namespace {

// One of the numbers in a kernel's `__launch_bounds__`, or zero.
int launch_bound(const llvm::Function& kernel, llvm::StringRef key) {
  const llvm::NamedMDNode* const notes = kernel.getParent()->getNamedMetadata("nvvm.annotations");
  for (unsigned at = 0; notes && at < notes->getNumOperands(); ++at) {
    const llvm::MDNode* const note = notes->getOperand(at);
    if (llvm::mdconst::dyn_extract_or_null<llvm::Function>(note->getOperand(0)) == &kernel &&
        llvm::cast<llvm::MDString>(note->getOperand(1))->getString() == key) {
      return static_cast<int>(llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(2))->getZExtValue());
    }
  }
  // Later versions of LLVM make them attributes.
  return static_cast<int>(
      kernel.getFnAttributeAsParsedInteger(key == "maxntidx" ? "nvvm.maxntid" : "nvvm.minctasm"));
}

class ProgramPrinter {
 public:
  ProgramPrinter(const llvm::Module& module, const OpenClOptions& options)
      : module_(module), options_(options), types_(options.has_doubles), spelling_(module, types_) {}

  OpenClProgram print() && {
    std::string declarations;
    std::string definitions;
    for (const llvm::GlobalVariable& variable : module_.globals()) {
      if (!is_shared(variable) && !functions_using(variable).empty()) declarations += table(variable);
    }
    for (const llvm::Function& function : module_) {
      if (function.isDeclaration()) continue;
      if (!function.hasExternalLinkage()) declarations += head_of_helper(function) + ";\n";
      const std::string start =
          function.hasExternalLinkage() ? start_of_kernel(function) : head_of_helper(function) + " {\n";
      definitions += "\n" + start + spell_body(spelling_, function, meetings_of(function, options_)) + "}\n";
    }
    program_.text = types_.definitions() + declarations + definitions;
    return std::move(program_);
  }

 private:
  std::uint64_t size_of(llvm::Type* type) const { return module_.getDataLayout().getTypeAllocSize(type); }

  std::string bytes_of(const llvm::GlobalVariable& variable) {
    return fmt::format("uchar {}[{}] __attribute__((aligned({})))", spelling_.name(&variable),
                       size_of(variable.getValueType()),
                       module_.getDataLayout().getPreferredAlign(&variable).value());
  }

  std::string table(const llvm::GlobalVariable& variable) {
    if (!variable.hasInitializer()) cannot_spell(variable);
    auto* const contents = const_cast<llvm::Constant*>(variable.getInitializer());
    std::string bytes;
    for (std::uint64_t at = 0; at < size_of(variable.getValueType()); ++at) {
      const auto* byte = llvm::dyn_cast_or_null<llvm::ConstantInt>(
          llvm::ConstantFoldLoadFromConst(contents, llvm::Type::getInt8Ty(module_.getContext()),
                                          llvm::APInt(64, at), module_.getDataLayout()));
      bytes += fmt::format("{}{},", at % 24 == 0 ? "\n  " : " ", byte ? byte->getZExtValue() : 0);
    }
    return fmt::format("__constant {} = {{{}\n}};\n", bytes_of(variable), bytes);
  }

  std::string head_of_helper(const llvm::Function& function) {
    std::string text = fmt::format("__attribute__((noinline)) {} {}(PC_RECORD_PARAMETERS",
                                   types_.name(function.getReturnType()), spelling_.name(&function));
    for (const llvm::Argument& parameter : function.args())
      text += fmt::format(", {} {}", spelling_.type_of(&parameter), spelling_.name(&parameter));
    return text + ")";
  }

  // Adds to `setup` what makes the variable from the parameter.
  std::string parameter_of_kernel(const llvm::Argument& parameter, OpenClKernel& kernel, std::string& setup) {
    const std::string& name = spelling_.name(&parameter);
    llvm::Type* const type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    kernel.parameters.push_back({size_of(type), type->isPointerTy()});
    if (type->isPointerTy()) {
      setup += fmt::format("  __global char* {0} = {0}_buffer + {0}_offset;\n", name);
      return fmt::format("__global char* {1}{0}_buffer, long {0}_offset", name,
                         parameter.hasNoAliasAttr() ? "restrict " : "");
    }
    if (!parameter.hasByValAttr())
      return fmt::format("{} {}", type->isIntegerTy(1) ? "char" : types_.name(type), name);
    const std::uint64_t alignment = module_.getDataLayout().getABITypeAlign(type).value();
    llvm::Type* const words = llvm::ArrayType::get(llvm::Type::getIntNTy(module_.getContext(), 8 * alignment),
                                                   size_of(type) / alignment);
    setup += fmt::format("  __private char* {0} = (__private char*)&{0}_value;\n", name);
    return fmt::format("{} {}_value", types_.name(words), name);
  }

  std::uint64_t private_bytes_of(const llvm::Function& function) const {
    std::uint64_t bytes = 0;
    for (const llvm::Instruction& instruction : function.getEntryBlock()) {
      if (const auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
        bytes += size_of(array->getAllocatedType());
    }
    return bytes;
  }

  std::string start_of_kernel(const llvm::Function& function) {
    OpenClKernel& kernel = program_.kernels.emplace_back();
    kernel.name = function.getName();
    kernel.threads = launch_bound(function, "maxntidx");
    kernel.resident_blocks = launch_bound(function, "minctasm");
    kernel.is_one_work_item = meetings_of(function, options_) == Meetings::InOneWorkItem;
    kernel.private_bytes = private_bytes_of(function);

    std::string parameters;
    std::string setup;
    for (const llvm::Argument& parameter : function.args())
      parameters += "\n    " + parameter_of_kernel(parameter, kernel, setup) + ",";
    parameters += "\n    PC_RECORD_PARAMETERS";
    for (const llvm::GlobalVariable& variable : module_.globals()) {
      if (!is_shared(variable) || !functions_using(variable).contains(&function)) continue;
      if (variable.isDeclaration()) {
        kernel.has_dynamic_shared_memory = true;
        parameters +=
            fmt::format(",\n    __local ulong* {}, uint dynamic_shared_bytes", spelling_.name(&variable));
      } else {
        setup += fmt::format("  __local {};\n", bytes_of(variable));
      }
    }
    if (needs_warps(function, meetings_of(function, options_)))
      setup += fmt::format("  __local pc_Warp warps[{}];\n", (kernel.threads + 31) / 32);
    return fmt::format("__kernel {}void {}({}) {{\n{}",
                       kernel.threads == 0 ? "" : fmt::format("PC_BLOCK_OF({}) ", kernel.threads),
                       kernel.name, parameters, setup);
  }

  const llvm::Module& module_;
  const OpenClOptions& options_;
  Types types_;
  Expressions spelling_;
  OpenClProgram program_;
};

}  // namespace
}  // namespace opencl

OpenClProgram print_as_opencl(LLVMModuleRef module, const OpenClOptions& options) {
  opencl::flatten(*llvm::unwrap(module));
  return opencl::ProgramPrinter(*llvm::unwrap(module), options).print();
}

}  // namespace percuda::jit
