#include "runtime/jit/llvm/opencl/types.hpp"

#include <fmt/core.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <bit>
#include <stdexcept>

namespace percuda::jit::opencl {
namespace {

template <class Printable>
[[noreturn]] void refuse(const Printable& printable) {
  std::string text = "OpenCL C has no spelling for: ";
  llvm::raw_string_ostream(text) << printable;
  throw std::runtime_error(text);
}

bool is_odd(unsigned bits) { return bits < 8 || !std::has_single_bit(bits); }

const char* integer_of(unsigned bits) {
  if (bits == 1) return "bool";
  if (bits == 8) return "char";
  if (bits == 16) return "short";
  return bits <= 32 ? "int" : "long";
}

}  // namespace

void cannot_spell(const llvm::Value& value) { refuse(value); }

std::string name_of(Space space) {
  constexpr std::array names{"global", "global", "local", "constant", "private", "any"};
  return names.at(static_cast<std::size_t>(space));
}

std::string Types::name(llvm::Type* type, Space space) {
  if (type->isVoidTy()) return "void";
  if (type->isFloatTy()) return "float";
  if (type->isDoubleTy()) return has_doubles_ ? "double" : "long";
  if (type->isPointerTy()) return space == Space::Any ? "ulong" : "__" + name_of(space) + " char*";
  if (is_wide(type)) return "pc_wide";
  if (type->isIntegerTy() && type->getIntegerBitWidth() <= 64) return integer_of(type->getIntegerBitWidth());
  if (type->isAggregateType()) return aggregate(type);
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (!vector || vector->getNumElements() > 16) refuse(*type);
  const unsigned lanes = std::bit_ceil(vector->getNumElements());
  return name(vector->getElementType()) + (lanes == 1 ? "" : std::to_string(lanes));
}

// Only registers have these types, so their layout does not matter.
std::string Types::aggregate(llvm::Type* type) {
  if (const auto known = aggregates_.find(type); known != aggregates_.end()) return known->second;
  const bool is_array = type->isArrayTy();
  const std::uint64_t count = is_array ? type->getArrayNumElements() : type->getStructNumElements();
  std::string members = count == 0 ? " char nothing;" : "";
  for (unsigned at = 0; at < count; ++at)
    members += fmt::format(" {} m{};", name(type->getContainedType(is_array ? 0 : at)), at);
  const std::string tuple = fmt::format("pc_Tuple{}", aggregates_.size());
  definitions_ += fmt::format("typedef struct {{{} }} {};\n", members, tuple);
  return aggregates_[type] = tuple;
}

std::string Types::in_memory(llvm::Type* type, std::uint64_t alignment) {
  const std::string plain = name(type);
  const std::uint64_t bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
  alignment = std::min(alignment, bits / 8);
  std::string alias = alignment == bits / 8 ? plain + "_object" : fmt::format("{}_at{}", plain, alignment);
  if (memory_types_.insert(alias).second)
    definitions_ +=
        fmt::format("typedef {} __attribute__((may_alias, aligned({}))) {};\n", plain, alignment, alias);
  return alias;
}

std::string Types::as_unsigned(const llvm::Type* type, const std::string& value) {
  const unsigned bits = type->getIntegerBitWidth();
  const std::string cast = (bits <= 32 ? "(uint)" : "(ulong)") + value;
  if (bits == 1 || bits == 32 || bits == 64) return "(" + cast + ")";
  return fmt::format("({} & {:#x}u)", cast, (std::uint64_t{1} << bits) - 1);
}

std::string Types::as_signed(const llvm::Type* type, const std::string& value) {
  return type->isIntegerTy(1) ? "(-(int)" + value + ")" : value;
}

std::string Types::truncated(llvm::Type* type, const std::string& value) {
  const unsigned bits = type->getIntegerBitWidth();
  if (bits == 1) return fmt::format("((({}) & 1) != 0)", value);
  if (!is_odd(bits)) return fmt::format("(({})({}))", name(type), value);
  return fmt::format("(({0})((u{0})({1}) << {2}) >> {2})", name(type), value, (bits <= 32 ? 32 : 64) - bits);
}

}  // namespace percuda::jit::opencl
