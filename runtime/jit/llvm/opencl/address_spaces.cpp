#include "runtime/jit/llvm/opencl/address_spaces.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <utility>

namespace percuda::jit::opencl {
namespace {

Space join(Space one, Space other) {
  if (one == Space::Unknown) return other;
  return other == Space::Unknown || one == other ? one : Space::Any;
}

}  // namespace

bool is_shared(const llvm::GlobalVariable& variable) {
  constexpr unsigned shared_space_of_nvptx = 3;
  return variable.getAddressSpace() == shared_space_of_nvptx;
}

AddressSpaces::AddressSpaces(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    if (!function.hasExternalLinkage()) continue;
    for (const llvm::Argument& argument : function.args())
      known_[&argument] = argument.hasByValAttr() ? Space::Private : Space::Global;
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const llvm::Function& function : module) {
      for (const llvm::Instruction& instruction : llvm::instructions(function))
        has_grown |= visit(instruction);
    }
  }
}

Space AddressSpaces::of(const llvm::Value* pointer) const {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(pointer))
    return is_shared(*variable) ? Space::Local : Space::Constant;
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(pointer)) {
    const llvm::Value* const base = expression->getOperand(0);
    return base->getType()->isPointerTy() ? of(base) : Space::Any;
  }
  const auto found = known_.find(pointer);
  return found == known_.end() ? Space::Unknown : found->second;
}

Space AddressSpaces::from_operands(const llvm::Instruction& instruction) const {
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Alloca: return Space::Private;
    // Only the support text's functions return pointers, and those are a kernel's buffers.
    case llvm::Instruction::Call: return Space::Global;
    case llvm::Instruction::ExtractValue:
    case llvm::Instruction::IntToPtr:
    case llvm::Instruction::Load: return Space::Any;
    default: break;
  }
  Space space = Space::Unknown;
  for (const llvm::Value* operand : instruction.operand_values()) {
    if (operand->getType()->isPointerTy()) space = join(space, of(operand));
  }
  return space;
}

bool AddressSpaces::widen(const llvm::Value* pointer, Space space) {
  Space& known = known_[pointer];
  const Space before = std::exchange(known, join(known, space));
  return known != before;
}

bool AddressSpaces::visit(const llvm::Instruction& instruction) {
  bool has_grown = instruction.getType()->isPointerTy() && widen(&instruction, from_operands(instruction));
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* const callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || callee->isDeclaration()) return has_grown;
  for (const llvm::Argument& parameter : callee->args()) {
    if (parameter.getType()->isPointerTy())
      has_grown |= widen(&parameter, of(call->getArgOperand(parameter.getArgNo())));
  }
  return has_grown;
}

}  // namespace percuda::jit::opencl
