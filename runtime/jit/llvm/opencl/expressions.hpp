#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <map>
#include <string>

#include "runtime/jit/llvm/opencl/types.hpp"

namespace percuda::jit::opencl {

// Spells a module's values in OpenCL C. Each text can stand as the operand of any operator.
class Expressions {
 public:
  Expressions(const llvm::Module& module, Types& types)
      : layout_(module.getDataLayout()), types_(types), spaces_(module) {}

  Types& types() const { return types_; }
  const llvm::DataLayout& layout() const { return layout_; }
  Space space_of(const llvm::Value* value) const { return spaces_.of(value); }
  std::string type_of(const llvm::Value* value) const {
    return types_.name(value->getType(), space_of(value));
  }

  // A name of its own, which recalls the one in the source.
  const std::string& name(const llvm::Value* value);
  // From now on, the instruction is spelt where it is used.
  void fold_into_user(const llvm::Instruction& instruction) { folded_.insert(&instruction); }
  bool is_folded(const llvm::Value* value) const { return folded_.contains(value); }

  std::string operand(const llvm::Value* value);
  // The same, but a pointer is converted for a variable of that space.
  std::string operand(const llvm::Value* value, Space space);
  std::string as_unsigned(const llvm::Value* value) {
    return Types::as_unsigned(value->getType(), operand(value));
  }
  std::string as_signed(const llvm::Value* value) {
    return Types::as_signed(value->getType(), operand(value));
  }
  std::string zero(llvm::Type* type);
  static std::string lane(const llvm::Type* vector, std::uint64_t number);

  // What an instruction computes, if it neither calls nor touches memory.
  std::string operation(const llvm::Operator& operation);

 private:
  std::string constant(const llvm::Constant& constant);
  std::string fraction(const llvm::ConstantFP& constant);
  std::string compound(const llvm::Constant& constant);
  std::string integer_arithmetic(const llvm::Operator& operation);
  std::string float_arithmetic(const llvm::Operator& operation);
  std::string fused(const llvm::Operator& sum);
  std::string integer_comparison(const llvm::CmpInst& comparison);
  std::string float_comparison(const llvm::CmpInst& comparison);
  std::string resized(const llvm::Operator& cast);
  std::string converted(const llvm::Operator& cast);
  std::string reinterpreted(const llvm::Operator& cast);
  std::string address(const llvm::GEPOperator& address);

  const llvm::DataLayout& layout_;
  Types& types_;
  AddressSpaces spaces_;
  std::map<const llvm::Value*, std::string> names_;
  std::set<const llvm::Value*> folded_;
};

}  // namespace percuda::jit::opencl
