#pragma once

// LLVM's types in OpenCL C. An integer is held in a signed type, and one of an odd width is kept extended by
// its sign. An i128 is a `pc_wide` of the support text.

#include <llvm/IR/DerivedTypes.h>

#include <map>
#include <set>
#include <string>

#include "runtime/jit/llvm/opencl/address_spaces.hpp"

namespace percuda::jit::opencl {

// Throws std::runtime_error.
[[noreturn]] void cannot_spell(const llvm::Value& value);

// "global", "local" and so on. A pointer that points nowhere passes for a global one.
std::string name_of(Space space);

inline bool is_wide(const llvm::Type* type) { return type->isIntegerTy(128); }

class Types {
 public:
  explicit Types(bool has_doubles) : has_doubles_(has_doubles) {}

  // Whether it is a double on a device that has none. It is then held as its bits.
  bool is_soft(const llvm::Type* type) const { return !has_doubles_ && type->isDoubleTy(); }

  // Of a variable. A pointer points to bytes.
  std::string name(llvm::Type* type, Space space = Space::Any);
  // Of an object in memory that has this alignment, and may overlap one of any other type.
  std::string in_memory(llvm::Type* type, std::uint64_t alignment);
  // Of all the names that have been asked for.
  const std::string& definitions() const { return definitions_; }

  // An integer of up to 64 bits as an operand that C will not promote, extended by zeros or by its sign.
  static std::string as_unsigned(const llvm::Type* type, const std::string& value);
  static std::string as_signed(const llvm::Type* type, const std::string& value);
  // The low bits of any integer, as that type.
  std::string truncated(llvm::Type* type, const std::string& value);

 private:
  std::string aggregate(llvm::Type* type);

  bool has_doubles_;
  std::map<llvm::Type*, std::string> aggregates_;
  std::set<std::string> memory_types_;
  std::string definitions_;
};

}  // namespace percuda::jit::opencl
