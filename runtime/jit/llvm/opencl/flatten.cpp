#include "runtime/jit/llvm/opencl/flatten.hpp"

#include <llvm/IR/InstrTypes.h>

#include <algorithm>

#include "runtime/jit/llvm/opencl/address_spaces.hpp"
#include "runtime/jit/llvm/stages.hpp"

namespace percuda::jit::opencl {
namespace {

constexpr const char* tidying =
    "function(lower-expect,sroa,early-cse,simplifycfg),"
    "cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce,"
    // Loops over a thread's cells are unrolled, so that the arrays that they index become registers.
    "function(" PERCUDA_INSTCOMBINE
    ",simplifycfg,loop(loop-rotate,loop-unroll-full),sroa," PERCUDA_INSTCOMBINE
    ",simplifycfg,loop-unroll<O2;no-partial;no-runtime;no-peeling>,sroa,early-cse," PERCUDA_INSTCOMBINE
    ",simplifycfg,"
    // C cannot say that neighbouring scalars are aligned as a group, but it has vectors.
    "load-store-vectorizer,adce),globaldce";

void add_with_callers(const llvm::Value& value, std::set<const llvm::Function*>& functions) {
  for (const llvm::Function* user : functions_using(value)) {
    if (functions.insert(user).second) add_with_callers(*user, functions);
  }
}

// Only a kernel can declare local memory, or leave a meeting and come back to it.
std::set<const llvm::Function*> bound_to_kernel(const llvm::Module& module) {
  std::set<const llvm::Function*> bound;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (is_shared(variable)) add_with_callers(variable, bound);
  }
  for (const llvm::Function& function : module) {
    if (function.getName().contains("opencl.pc_meet")) add_with_callers(function, bound);
  }
  return bound;
}

bool has_plain_signature(const llvm::Function& function) {
  const llvm::Type* const result = function.getReturnType();
  return !result->isAggregateType() && !result->isPointerTy() &&
         std::ranges::none_of(function.args(), &llvm::Argument::hasByValAttr);
}

}  // namespace

std::set<const llvm::Function*> functions_using(const llvm::Value& value) {
  std::set<const llvm::Function*> functions;
  for (const llvm::User* user : value.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
      functions.insert(instruction->getFunction());
    } else {
      functions.merge(functions_using(*user));
    }
  }
  return functions;
}

void flatten(llvm::Module& module) {
  const std::set<const llvm::Function*> bound = bound_to_kernel(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasExternalLinkage()) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    const bool stays_apart = function.hasFnAttribute(llvm::Attribute::NoInline) &&
                             !bound.contains(&function) && has_plain_signature(function);
    if (stays_apart) continue;
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  run_passes(tidying, llvm::wrap(&module), nullptr);
}

}  // namespace percuda::jit::opencl
