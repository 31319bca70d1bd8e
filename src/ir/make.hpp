#pragma once

// Makes expressions, with their types worked out and what is trivial folded away.

#include <optional>
#include <string>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Any node, with the widest range that its type allows.
ExprPtr make(Span span, Type type, decltype(Expr::node) node, std::vector<ExprPtr> operands = {});

ExprPtr constant(Primitive type, Number value);
inline ExprPtr integer(Primitive type, Int128 value) { return constant(type, Number::integer(value)); }
inline ExprPtr boolean(bool value) { return integer(Primitive::Bool, value ? 1 : 0); }
ExprPtr read(const Kernel& kernel, VariableId variable);
ExprPtr whole_array(const Kernel& kernel, ArrayId array);
ExprPtr extent(const Kernel& kernel, const ExprPtr& array, int axis = 0);
// Any but Convert.
ExprPtr apply(Op op, std::vector<ExprPtr> operands, Span span = {});
ExprPtr call(Intrinsic intrinsic, std::vector<ExprPtr> operands = {});
// The type includes those of both arms.
ExprPtr select(const Type& type, const ExprPtr& condition, const ExprPtr& if_true, const ExprPtr& if_false);
ExprPtr convert(Primitive type, const ExprPtr& value);
// The same node over other operands.
ExprPtr with_operands(const ExprPtr& expr, std::vector<ExprPtr> operands);
ExprPtr with_range(const ExprPtr& expr, Range range);

std::optional<bool> constant_truth(const Expr& expr);
// Whether it is a Convert that changes no value.
bool is_exact_conversion(const Expr& expr);
const ExprPtr& without_exact_conversions(const ExprPtr& expr);

VariableId add_variable(Kernel& kernel, std::string name, Type type);
// No region of the block has this number, or a later one.
std::uint32_t first_free_label(const Block& block);

}  // namespace percuda::ir
