#pragma once

#include <llvm/IR/Module.h>

#include <map>

namespace percuda::jit::opencl {

// A pointer of OpenCL C 1.2 points into one kind of memory. One that may point into several is `Any`, and is
// held as an integer with a tag.
enum class Space { Unknown, Global, Local, Constant, Private, Any };

bool is_shared(const llvm::GlobalVariable& variable);

// Finds where each pointer of a module points, by following it from its source.
class AddressSpaces {
 public:
  explicit AddressSpaces(const llvm::Module& module);

  // Unknown only for a constant that points nowhere.
  Space of(const llvm::Value* pointer) const;

 private:
  Space from_operands(const llvm::Instruction& instruction) const;
  bool widen(const llvm::Value* pointer, Space space);
  bool visit(const llvm::Instruction& instruction);

  std::map<const llvm::Value*, Space> known_;
};

}  // namespace percuda::jit::opencl
