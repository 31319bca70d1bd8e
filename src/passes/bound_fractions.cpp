#include "src/passes/bound_fractions.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

// Of a fraction that is neither infinite nor NaN.
struct FractionLimits {
  double least;
  double greatest;
};
using MaybeLimits = std::optional<FractionLimits>;

// With room for any rounding, fused or not, in either precision.
MaybeLimits rounded_from(std::initializer_list<double> corners) {
  constexpr double relative = 0x1p-22;
  constexpr double absolute = 0x1p-126;
  constexpr double largest = 0x1p100;
  if (!std::ranges::all_of(corners, [](double corner) { return std::fabs(corner) < largest; })) return {};
  const auto [least, greatest] = std::minmax(corners);
  return {
      {least - std::fabs(least) * relative - absolute, greatest + std::fabs(greatest) * relative + absolute}};
}

MaybeLimits limits_of_result(Op op, FractionLimits left, FractionLimits right) {
  const auto [a, b] = left;
  const auto [c, d] = right;
  switch (op) {
    case Op::Convert: return rounded_from({a, b});
    case Op::Negate: return {{-b, -a}};
    case Op::Truncate: return {{std::trunc(a), std::trunc(b)}};
    case Op::Add: return rounded_from({a + c, b + d});
    case Op::Subtract: return rounded_from({a - d, b - c});
    case Op::Absolute: return {{0, std::max(-a, b)}};
    case Op::Square:
    case Op::Multiply: return rounded_from({a * c, a * d, b * c, b * d});
    case Op::Ratio:
    case Op::Divide:
      if (c > 0 || d < 0) return rounded_from({a / c, a / d, b / c, b / d});
      // An integer divisor is not zero, and so makes nothing larger.
      return op == Op::Ratio ? rounded_from({a, b, -a, -b}) : MaybeLimits{};
    default: return {};
  }
}

class FractionBounder {
 public:
  explicit FractionBounder(const Kernel& kernel) {
    for (const Input& input : kernel.inputs) ++settings_[input.variable];
    for_each_stmt(kernel.body, [&](const Stmt& stmt) {
      for (const VariableId variable : variables_set_by(stmt)) ++settings_[variable];
    });
  }

  void visit(Stmt& stmt) {
    for_each_expr(stmt, [&](ExprPtr& expr) {
      expr = rewrite_bottom_up(expr, [&](const ExprPtr& node) { return simplified(node); });
    });
    const auto* assign = stmt.as<Assign>();
    if (assign && is_fraction(assign->value->type) && settings_[assign->variable] == 1)
      known_[assign->variable] = limits_of(*assign->value);
  }

 private:
  MaybeLimits limits_of(const Expr& expr) const {
    if (const auto* constant = expr.as<Constant>()) return rounded_from({constant->value.as_double()});
    if (is_integer(expr.type))
      return rounded_from({static_cast<double>(expr.range.least), static_cast<double>(expr.range.greatest)});
    if (const auto* named = expr.as<Read>())
      return known_.contains(named->variable) ? known_.at(named->variable) : MaybeLimits{};
    if (!expr.as<Op>() || !is_fraction(expr.type) || expr.is(Op::Load)) return {};
    const MaybeLimits left = limits_of(*expr.operands.front());
    const MaybeLimits right = left && expr.operands.size() > 1 ? limits_of(*expr.operands[1]) : left;
    return left && right ? limits_of_result(*expr.as<Op>(), *left, *right) : MaybeLimits{};
  }

  ExprPtr simplified(const ExprPtr& expr) const {
    if (expr->is(Op::Convert) && is_integer(expr->type) && expr->operands[0]->is(Op::Truncate))
      return with_operands(expr, expr->operands[0]->operands);
    const bool orders = expr->is(Op::Less) || expr->is(Op::LessEqual);
    if (!(orders || expr->is(Op::NotEqual)) || !is_fraction(expr->operands[0]->type)) return expr;
    const MaybeLimits left = limits_of(*expr->operands[0]);
    const MaybeLimits right = limits_of(*expr->operands[1]);
    if (!left || !right) return expr;
    if (left->greatest < right->least) return boolean(true);
    return right->greatest < left->least ? boolean(!orders) : expr;
  }

  std::map<VariableId, int> settings_;
  std::map<VariableId, MaybeLimits> known_;  // Of variables that only one statement sets.
};

}  // namespace

void bound_fractions(Kernel& kernel) {
  FractionBounder bounder(kernel);
  for_each_stmt(kernel.body, [&](Stmt& stmt) { bounder.visit(stmt); });
}

}  // namespace percuda::ir
