#pragma once

#include <string_view>

#include "src/ir/ir.hpp"

namespace percuda::ir {

inline bool is_fraction(const Type& type) {
  return type == Type{Primitive::F32} || type == Type{Primitive::F64};
}
// Integers and Bool: the types that have ranges.
inline bool is_discrete(const Type& type) {
  return std::holds_alternative<Primitive>(type) && !is_fraction(type);
}
inline bool is_integer(const Type& type) { return is_discrete(type) && type != Type{Primitive::Bool}; }

// Empty for a type that is not discrete.
Range range_of(const Type& type);
// The narrowest integer type that holds the range.
Primitive type_for(Range range);
// The type of a Load from this storage.
Primitive loaded_type(Storage storage);
// The type of the kernel's extents.
inline Primitive index_type(const Kernel& kernel) { return type_for(kernel.extents); }
// The integers that a fraction type holds exactly.
Range exact_integers(Primitive fraction);

std::string_view name_of(Primitive type);

enum class OperandRule { Integers, Fractions, Numbers, Truths, Special };

struct OpInfo {
  std::string_view name;  // Also that of its function in the prelude, if it has one.
  int arity;
  OperandRule operands;
  bool is_test = false;  // Its result is a Bool.
};

const OpInfo& info(Op op);

struct IntrinsicInfo {
  std::string_view name;  // Of its function in the prelude.
  std::variant<Primitive, Handle> result;
  Range range;  // Empty for all that the type holds.
};

const IntrinsicInfo& info(Intrinsic intrinsic);
std::string_view name_of(Routine routine);

}  // namespace percuda::ir
