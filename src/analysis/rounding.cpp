#include "src/analysis/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

bool is_sum(const Expr& expr) { return expr.is(Op::Add) || expr.is(Op::Subtract); }

// A power of two is exact.
bool may_round(const Expr& expr) {
  if (expr.type != Type{Primitive::F64}) return false;
  if (!expr.is(Op::Power)) return is_sum(expr) || expr.is(Op::Multiply) || expr.is(Op::Square);
  const auto* base = expr.operands[0]->as<Constant>();
  return !base || base->value.as_double() != 2;
}

bool converts_large_integer(const Expr& expr) {
  return expr.is(Op::Convert) && is_integer(expr.operands[0]->type) &&
         !expr.operands[0]->range.within(exact_integers(Primitive::F64));
}

class SuspectFinder {
 public:
  explicit SuspectFinder(const Kernel& function) : holds_typed_(function.variables.size()) {
    for (bool has_grown = !function.arrays.empty(); std::exchange(has_grown, false);) {
      for_each_stmt(function.body, [&](const Stmt& stmt) {
        const auto* assign = stmt.as<Assign>();
        if (assign && !holds_typed_[index_of(assign->variable)] && is_typed(*assign->value))
          has_grown = holds_typed_[index_of(assign->variable)] = true;
      });
    }
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      const auto* store = stmt.as<Store>();
      for_each_expr(stmt, [&](const ExprPtr& expr) { visit(*expr, store && expr == store->value); });
    });
  }

  std::set<const Expr*> suspects;

 private:
  // Whether it comes of a typed array of floats.
  bool is_typed(const Expr& expr) const {
    if (!is_fraction(expr.type)) return false;
    if (const auto* named = expr.as<Read>()) return holds_typed_[index_of(named->variable)];
    return expr.is(Op::Load) ||
           std::ranges::any_of(expr.operands, [&](const ExprPtr& operand) { return is_typed(*operand); });
  }

  bool computes_in_doubles(const Expr& expr) const {
    const auto is_constant_fraction = [](const ExprPtr& operand) {
      const auto* known = operand->as<Constant>();
      return known && known->value.as_double() != std::trunc(known->value.as_double());
    };
    if (expr.as<CallBuiltin>()) return true;
    return (may_round(expr) || expr.is(Op::Divide)) &&
           (std::ranges::any_of(expr.operands, is_constant_fraction) || is_typed(expr));
  }

  // One exact operation that is then rounded gives what the operation on doubles does. And a factor that is
  // large makes a product of whole numbers large too, so the product's test serves for both.
  void visit(const Expr& expr, bool is_taken_as_double) {
    const bool is_in_doubles = computes_in_doubles(expr);
    const bool is_exact_in_perl = may_round(expr) && !is_in_doubles;
    const bool is_tested = is_exact_in_perl && !is_taken_as_double;
    if (is_tested) suspects.insert(&expr);
    for (const ExprPtr& operand : expr.operands) {
      if (is_exact_in_perl && is_sum(expr) && converts_large_integer(*operand))
        suspects.insert(operand.get());
      visit(*operand, is_in_doubles || (is_tested && expr.is(Op::Multiply)) ||
                          (is_taken_as_double && expr.is(Op::Convert) && is_fraction(expr.type)));
    }
  }

  std::vector<bool> holds_typed_;  // By variable.
};

bool is_square(const Expr& expr) {
  if (!expr.is(Op::Multiply)) return expr.is(Op::Square);
  const auto* left = expr.operands[0]->as<Read>();
  const auto* right = expr.operands[1]->as<Read>();
  return left && right && left->variable == right->variable;
}

bool collect_squares(const Expr& expr, std::set<const Expr*>& parts) {
  parts.insert(&expr);
  if (expr.is(Op::Add))
    return collect_squares(*expr.operands[0], parts) && collect_squares(*expr.operands[1], parts);
  if (is_square(expr)) parts.insert(expr.operands[0].get());
  return is_square(expr) || (expr.as<Constant>() && expr.as<Constant>()->value.as_double() >= 0);
}

}  // namespace

std::set<const Expr*> parts_no_larger_than(const Expr& sum) {
  std::set<const Expr*> parts;
  return sum.is(Op::Add) && collect_squares(sum, parts) ? parts : std::set<const Expr*>{};
}

std::set<const Expr*> find_rounding_suspects(const Kernel& function) {
  if (function.lists.empty() || function.allows_contraction) return {};
  return SuspectFinder(function).suspects;
}

Fault rounding_fault(Span span) {
  return {.span = span,
          .code = Code::Overflow,
          .text = {"overflow: perl may hold this as an integer, which a double rounds"},
          .guess = Guess::DoubleIsExact};
}

}  // namespace percuda::ir
