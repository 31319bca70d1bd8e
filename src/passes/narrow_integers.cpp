#include "src/passes/narrow_integers.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

// Host code gains from 32 bits only in the vectors over typed arrays. Elsewhere it would convert to and fro.
Primitive narrowest_type(const Kernel& kernel, Range range) {
  const bool is_scalar_code =
      !kernel.lists.empty() && std::ranges::count(kernel.arrays, Array::Role::Argument, &Array::role) == 0;
  const Primitive type = type_for(range);
  return is_scalar_code && type == Primitive::I32 ? Primitive::I64 : type;
}

void narrow_variables(Kernel& kernel) {
  const std::vector<Range> held = ranges_of_variables(kernel);
  for (std::size_t at = 0; at < held.size(); ++at) {
    if (is_integer(kernel.variables[at].type)) kernel.variables[at].type = narrowest_type(kernel, held[at]);
  }
}

// The type that an operation on integers is done in.
Primitive working_type(const Kernel& kernel, const Expr& expr, Op op) {
  const Primitive original = expr.operands.back()->primitive();
  Range all = is_integer(expr.type) ? expr.range : Range{};
  for (const ExprPtr& operand : expr.operands) {
    if (is_integer(operand->type)) all = hull(all, operand->range);
  }
  switch (op) {
    case Op::WrapAdd:
    case Op::WrapSubtract:
    case Op::WrapMultiply:
    case Op::WholeRatio:
    case Op::SubtractFits: return original;
    // The type is the limit; for results that are not negative, U64 has the same one as I128.
    case Op::AddFits:
    case Op::MultiplyFits: return original == Primitive::I128 && all.least >= 0 ? Primitive::U64 : original;
    case Op::InBounds: return narrowest_type(kernel, hull(all, {-all.greatest, 0}));
    case Op::Quotient:
    case Op::Remainder:
    case Op::Modulo: return type_for(all);
    default: return narrowest_type(kernel, all);
  }
}

// Its operands are narrowed already, but converted back to their types.
ExprPtr narrow_operation(const Kernel& kernel, const ExprPtr& expr, Op op) {
  std::vector<ExprPtr> operands = expr->operands;
  if (op == Op::Convert) return with_range(convert(expr->primitive(), operands[0]), expr->range);
  if (!is_integer(operands.back()->type)) return expr;
  if (op == Op::ShiftLeft || op == Op::ShiftRight) {
    const bool fits_32_bits = type_for(hull(expr->range, operands[0]->range)) == Primitive::I32;
    if (fits_32_bits && operands[1]->range.within({0, 31})) {
      operands[0] = convert(Primitive::I32, operands[0]);
    }
  } else {
    const Primitive type = working_type(kernel, *expr, op);
    for (ExprPtr& operand : operands) {
      if (is_integer(operand->type)) operand = convert(type, operand);
    }
  }
  const ExprPtr narrow = with_range(apply(op, std::move(operands), expr->span), expr->range);
  return convert(expr->primitive(), narrow);
}

// An index is within the extents, or else it is not used.
ExprPtr as_index(const Kernel& kernel, const ExprPtr& index) { return convert(index_type(kernel), index); }

ExprPtr narrow_expression(const Kernel& kernel, const ExprPtr& expr) {
  if (const auto* named = expr->as<Read>(); named && is_integer(expr->type)) {
    const ExprPtr narrow = read(kernel, named->variable);
    const Range range = overlap(expr->range, narrow->range);
    return convert(expr->primitive(), range.empty() ? narrow : with_range(narrow, range));
  }
  if (expr->is(Op::Row) || expr->is(Op::Load)) {
    return with_operands(expr, {expr->operands[0], as_index(kernel, expr->operands[1])});
  }
  return expr->as<Op>() ? narrow_operation(kernel, expr, *expr->as<Op>()) : expr;
}

// Gives the statement's expressions the types that it now needs.
void refit(const Kernel& kernel, Stmt& stmt) {
  const auto fit = [&](VariableId variable, ExprPtr& value) {
    if (is_integer(value->type)) value = convert(std::get<Primitive>(kernel[variable].type), value);
  };
  if (auto* assign = stmt.as<Assign>()) fit(assign->variable, assign->value);
  if (auto* store = stmt.as<Store>()) store->index = as_index(kernel, store->index);
  if (auto* update = stmt.as<Update>()) update->index = as_index(kernel, update->index);
  if (auto* loop = stmt.as<For>()) {
    fit(loop->counter, loop->begin);
    fit(loop->counter, loop->end);
  }
  if (auto* parallel = stmt.as<Parallel>()) {
    for (Parallel::Axis& axis : parallel->axes) fit(axis.counter, axis.extent);
  }
  if (auto* check = stmt.as<Check>()) {
    for (ExprPtr& value : check->values) value = without_exact_conversions(value);
  }
}

}  // namespace

void narrow_integers(Kernel& kernel) {
  narrow_variables(kernel);
  rewrite_bottom_up(kernel.body, [&](const ExprPtr& expr) { return narrow_expression(kernel, expr); });
  for_each_stmt(kernel.body, [&](Stmt& stmt) { refit(kernel, stmt); });
}

}  // namespace percuda::ir
