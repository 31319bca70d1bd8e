#include "src/analysis/invariants.hpp"

#include <algorithm>
#include <bit>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::ir {
namespace {

// A NaN is itself, and the zeros differ.
bool is_same_number(Number one, Number other) {
  if (one.is_integer() || other.is_integer()) return one == other;
  return std::bit_cast<std::uint64_t>(one.as_double()) == std::bit_cast<std::uint64_t>(other.as_double());
}

bool same_node(const Expr& one, const Expr& other) {
  if (one.node.index() != other.node.index() || one.type != other.type) return false;
  return match(
      one.node, [&](Op op) { return other.is(op); },
      [&](const Constant& known) { return is_same_number(known.value, other.as<Constant>()->value); },
      [&](const Read& named) { return named.variable == other.as<Read>()->variable; },
      [&](const WholeArray& whole) { return whole.array == other.as<WholeArray>()->array; },
      [&](Intrinsic intrinsic) { return other.is(intrinsic); },
      [&](const CallBuiltin& called) { return called.builtin == other.as<CallBuiltin>()->builtin; },
      [&](const Extent& extent) { return extent.axis == other.as<Extent>()->axis; },
      [](const auto&) { return false; });
}

// Whether it may be computed where the checks before it would have failed.
bool needs_no_guard(const Expr& expr) {
  if (const auto* op = expr.as<Op>()) {
    return *op != Op::Load && *op != Op::Quotient && *op != Op::Remainder && *op != Op::Modulo &&
           *op != Op::Ratio && *op != Op::WholeRatio;
  }
  return expr.as<Constant>() || expr.as<WholeArray>() || expr.as<Extent>();
}

}  // namespace

bool same_form(const Expr& one, const Expr& other) {
  return same_node(one, other) &&
         std::ranges::equal(one.operands, other.operands, [](const ExprPtr& left, const ExprPtr& right) {
           return same_form(*left, *right);
         });
}

Invariants::Invariants(const Block& block) {
  for_each_stmt(block, [&](const Stmt& stmt) {
    const auto* assign = stmt.as<Assign>();
    for (const VariableId variable : variables_set_by(stmt)) {
      const bool is_first = !values_.contains(variable);
      values_[variable] = assign && is_first ? assign->value : nullptr;
    }
  });
}

ExprPtr Invariants::lifted(const ExprPtr& expr, const std::set<VariableId>& counters, int steps) const {
  if (const auto* named = expr->as<Read>()) {
    const auto value = values_.find(named->variable);
    if (value == values_.end() || counters.contains(named->variable)) return expr;
    const bool goes_on = value->second && value->second->type == expr->type && steps > 0;
    return goes_on ? lifted(value->second, counters, steps - 1) : nullptr;
  }
  if (!needs_no_guard(*expr)) return nullptr;
  std::vector<ExprPtr> operands;
  for (const ExprPtr& operand : expr->operands) {
    if (!operands.emplace_back(lifted(operand, counters, steps))) return nullptr;
  }
  return with_operands(expr, std::move(operands));
}

ExprPtr offset_from(const ExprPtr& index, VariableId counter) {
  const Expr& inner = *without_exact_conversions(index);
  const auto is_counter = [&](const ExprPtr& expr) {
    const auto* named = without_exact_conversions(expr)->as<Read>();
    return named && named->variable == counter;
  };
  if (is_counter(index)) return integer(Primitive::I32, 0);
  if (!inner.is(Op::Add)) return nullptr;
  for (const int side : {0, 1}) {
    const ExprPtr& other = inner.operands[1 - side];
    if (is_counter(inner.operands[side]) && !reads(other, counter)) return other;
  }
  return nullptr;
}

}  // namespace percuda::ir
