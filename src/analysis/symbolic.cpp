#include "src/analysis/symbolic.hpp"

#include <algorithm>
#include <cmath>

#include "src/analysis/invariants.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

constexpr std::size_t most_bounds = 6;
constexpr int most_nodes_of_invariant = 64;
// A range that ends below this, such as a byte's, is worth having as a bound.
constexpr Int128 greatest_useful_range = 1 << 16;

bool is_word(const Type& type) { return type == Type{Primitive::I32} || type == Type{Primitive::I64}; }

int count_nodes(const ExprPtr& expr) {
  int nodes = 0;
  for_each_node(expr, [&](const ExprPtr&) { ++nodes; });
  return nodes;
}

// Adds the provisos under which a fraction of the type, or an integer that wraps, holds the value exactly.
void require_exact(Symbolic& value, const Type& type) {
  if (!value.exact) return;
  const Polynomial limit(std::int64_t{1} << (type == Type{Primitive::F32} ? 24 : 53));
  value.provisos.insert(value.provisos.end(), {limit - *value.exact, limit + *value.exact});
}

Symbolic of_constant(Number number) {
  const double value = number.as_double();
  if (!(std::fabs(value) <= 0x1p28) || value != std::trunc(value)) return {};
  return Symbolic::of(Polynomial(static_cast<std::int64_t>(value)));
}

Symbolic of_conversion(const Expr& expr, Symbolic value) {
  if (value.may_wrap && is_word(expr.type)) return value;
  if (value.may_wrap || expr.type == Type{Primitive::Bool}) return {.bounds = std::move(value.bounds)};
  if (is_exact_conversion(expr) || is_fraction(expr.operands[0]->type)) {
    if (expr.type == Type{Primitive::F32}) require_exact(value, expr.type);
    return is_fraction(expr.type) || expr.type == Type{Primitive::I64} || is_exact_conversion(expr)
               ? value
               : Symbolic{};
  }
  if (expr.type == Type{Primitive::I32} || expr.type == Type{Primitive::U64})
    return {.bounds = std::move(value.bounds)};
  require_exact(value, expr.type);
  return value;
}

}  // namespace

void add_bound(std::vector<Polynomial>& bounds, const Polynomial& bound) {
  for (Polynomial& known : bounds) {
    const std::optional<std::int64_t> excess = (bound - known).as_constant();
    if (!excess) continue;
    if (*excess > 0) known = bound;
    return;
  }
  bounds.push_back(bound);
}

Symbolic join(const Symbolic& one, const Symbolic& other) {
  if (one == other) return one;
  if (one.is_plain() && other.is_plain() && one.exact == other.exact) return Symbolic::of(*one.exact);
  if (one.bounds.empty() || other.bounds.empty()) return {};
  Symbolic either{.bounds = one.bounds};
  for (const Polynomial& bound : other.bounds) add_bound(either.bounds, bound);
  return either.bounds.size() <= most_bounds ? either : Symbolic{};
}

Symbolic SymbolicEvaluator::value_of(VariableId variable, const Variables& variables) const {
  if (const auto found = variables.find(variable); found != variables.end()) return found->second;
  const Type& type = kernel_[variable].type;
  Symbolic value = is_word(type) ? Symbolic::of(Polynomial(variable)) : Symbolic{};
  value.invariant = read(kernel_, variable);
  if (std::holds_alternative<ArrayType>(type)) value.root = value.invariant;
  return value;
}

// Ranges are dropped, as they may rest on tests inside the loop.
ExprPtr SymbolicEvaluator::invariant_form(const ExprPtr& expr, const std::vector<Symbolic>& operands) const {
  if (expr->operands.empty()) return expr;
  std::vector<ExprPtr> forms;
  for (const Symbolic& operand : operands) {
    if (!forms.emplace_back(operand.invariant)) return nullptr;
  }
  if (const auto* length = expr->as<Extent>()) return extent(kernel_, forms[0], length->axis);
  const auto* array = std::get_if<ArrayType>(&forms[0]->type);
  const auto is_fixed = [&](ArrayId origin) {
    return kernel_[origin].comes_with_call() && !changing_.contains(origin);
  };
  if (array && !expr->is(Op::Row) && !(expr->is(Op::Load) && std::ranges::all_of(array->origins, is_fixed)))
    return nullptr;
  const ExprPtr form = make(expr->span, expr->type, expr->node, std::move(forms));
  return count_nodes(form) <= most_nodes_of_invariant ? form : nullptr;
}

// A fraction that is not whole becomes an integer that fails every proviso.
Polynomial SymbolicEvaluator::parameter_for(const ExprPtr& invariant) {
  ExprPtr value = convert(Primitive::I64, invariant);
  if (is_fraction(invariant->type)) {
    const ExprPtr is_whole = apply(Op::Equal, {convert(invariant->primitive(), value), invariant});
    value = apply(Op::Select, {is_whole, value, integer(Primitive::I64, Int128{1} << 60)});
  }
  for (const auto& [variable, definition] : definitions_) {
    if (same_form(*definition, *value)) return Polynomial(variable);
  }
  const VariableId variable = add_variable(kernel_, "", Primitive::I64);
  definitions_[variable] = value;
  return Polynomial(variable);
}

// An offset such as `$n / 2` is a fraction, but mostly whole. A factor mostly is not.
void SymbolicEvaluator::take_offsets_for_whole(std::vector<Symbolic>& terms) {
  for (const int side : {0, 1}) {
    Symbolic& offset = terms[side];
    const bool is_offset = !offset.exact && offset.invariant && !offset.invariant->as<Constant>();
    if (is_offset && terms[1 - side].exact && !terms[1 - side].invariant)
      offset = Symbolic::of(parameter_for(offset.invariant));
  }
}

Symbolic SymbolicEvaluator::of_arithmetic(const Expr& expr, std::vector<Symbolic>& operands) {
  const bool multiplies = expr.is(Op::Multiply) || expr.is(Op::WrapMultiply);
  const bool subtracts = expr.is(Op::Subtract) || expr.is(Op::WrapSubtract);
  if (!multiplies && is_fraction(expr.type)) take_offsets_for_whole(operands);
  const auto combined = [&](const Polynomial& left, const Polynomial& right) {
    return multiplies ? left * right : subtracts ? left - right : left + right;
  };
  const Symbolic& left = operands[0];
  const Symbolic& right = operands[1];
  Symbolic result;
  if (left.exact && right.exact && !left.may_wrap && !right.may_wrap) {
    result = Symbolic::of(combined(*left.exact, *right.exact));
    result.provisos = left.provisos;
    result.provisos.insert(result.provisos.end(), right.provisos.begin(), right.provisos.end());
    if (is_fraction(expr.type) || *expr.as<Op>() >= Op::WrapAdd) require_exact(result, expr.type);
  } else if (subtracts && !right.exact) {
    result.bounds = left.bounds;
  } else {
    for (const Polynomial& one : left.bounds) {
      for (const Polynomial& other : right.bounds) add_bound(result.bounds, combined(one, other));
    }
  }
  const bool is_small = result.bounds.size() <= most_bounds && result.provisos.size() <= 4 * most_bounds &&
                        std::ranges::all_of(result.bounds, &Polynomial::is_small);
  return is_small ? result : Symbolic{};
}

Symbolic SymbolicEvaluator::of_number(const Expr& expr, std::vector<Symbolic>& operands) {
  if (const auto* known = expr.as<Constant>()) return of_constant(known->value);
  if (const auto* length = expr.as<Extent>(); length && expr.operands[0]->as<WholeArray>())
    return Symbolic::of(
        Polynomial(Atom{expr.operands[0]->as<WholeArray>()->array, static_cast<std::size_t>(length->axis)}));
  if (!expr.as<Op>()) return {};
  switch (*expr.as<Op>()) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::WrapAdd:
    case Op::WrapSubtract:
    case Op::WrapMultiply: return of_arithmetic(expr, operands);
    case Op::Convert: return of_conversion(expr, operands[0]);
    case Op::Truncate: return operands[0];
    case Op::Select: return join(operands[1], operands[2]);
    case Op::FromEnd: operands[0].may_wrap = true; return operands[0];
    case Op::Quotient:
    case Op::WholeRatio:
    case Op::ShiftRight: return {.bounds = operands[0].bounds};
    case Op::Remainder:
    case Op::Modulo: {
      Symbolic rest;
      for (const Polynomial& bound : operands[1].bounds) rest.bounds.push_back(bound + -1);
      return rest;
    }
    default: return {};
  }
}

Symbolic SymbolicEvaluator::value_of(const ExprPtr& expr, const Variables& variables) {
  if (const auto* named = expr->as<Read>()) return value_of(named->variable, variables);
  if (expr->as<WholeArray>()) return {.invariant = expr, .root = expr};
  std::vector<Symbolic> operands;
  operands.reserve(expr->operands.size());
  for (const ExprPtr& operand : expr->operands) operands.push_back(value_of(operand, variables));
  const ExprPtr invariant = invariant_form(expr, operands);

  Symbolic value;
  if (expr->is(Op::Row)) {
    value = std::move(operands[0]);
    value.subscripts.push_back(std::move(operands[1]));
  } else if (std::holds_alternative<Primitive>(expr->type)) {
    value = of_number(*expr, operands);
  }
  if (invariant && is_word(expr->type) && !value.is_plain() && !expr->is(Op::FromEnd))
    value = Symbolic::of(parameter_for(invariant));
  if (value.bounds.empty() && is_discrete(expr->type) && !expr->range.empty() &&
      Range{0, greatest_useful_range}.contains(expr->range.greatest))
    value.bounds = {Polynomial(static_cast<std::int64_t>(expr->range.greatest))};
  value.invariant = invariant;
  return value;
}

bool SymbolicEvaluator::add_constraints(const ExprPtr& condition, bool truth, const Variables& variables,
                                        std::vector<Constraint>& constraints) {
  const std::vector<ExprPtr>& parts = condition->operands;
  if (condition->is(Op::Not)) return add_constraints(parts[0], !truth, variables, constraints);
  if (condition->is(truth ? Op::And : Op::Or)) {
    const bool is_first_exact = add_constraints(parts[0], truth, variables, constraints);
    return add_constraints(parts[1], truth, variables, constraints) && is_first_exact;
  }
  const bool orders = condition->is(Op::Less) || condition->is(Op::LessEqual);
  if (!orders && !condition->is(Op::Equal) && !condition->is(Op::NotEqual)) return false;
  const Symbolic left = value_of(parts[0], variables);
  const Symbolic right = value_of(parts[1], variables);
  if (!left.is_plain() || !right.is_plain()) return false;
  const Polynomial gap = truth ? *right.exact - *left.exact : *left.exact - *right.exact;
  if (orders) {
    constraints.push_back({gap + (condition->is(Op::Less) == truth ? -1 : 0)});
  } else {
    constraints.push_back(
        {gap, condition->is(Op::Equal) == truth ? Constraint::Kind::Zero : Constraint::Kind::NotZero});
  }
  return true;
}

}  // namespace percuda::ir
