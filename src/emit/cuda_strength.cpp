#include "src/emit/cuda_strength.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::emit {
namespace {

// The doubles that are NaN or have no minus sign.
class Signs {
 public:
  explicit Signs(const ir::Kernel& kernel) {
    ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
      if (const auto* assign = stmt.as<ir::Assign>()) unsigned_.insert(assign->variable);
    });
    for (std::size_t before = 0; before != unsigned_.size();) {
      before = unsigned_.size();
      ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
        if (stmt.as<ir::Assign>() && is_unsigned(*stmt.as<ir::Assign>()->value)) return;
        for (const ir::VariableId variable : ir::variables_set_by(stmt)) unsigned_.erase(variable);
      });
      for (const ir::Input& input : kernel.inputs) unsigned_.erase(input.variable);
    }
  }

  bool is_unsigned(const ir::Expr& expr) const {
    if (expr.type != ir::Type{ir::Primitive::F64}) return false;
    if (const auto* known = expr.as<ir::Constant>()) return !std::signbit(known->value.as_double());
    if (const auto* named = expr.as<ir::Read>()) return unsigned_.contains(named->variable);
    if (expr.is(ir::Op::Multiply) && is_square(expr)) return true;
    return (expr.is(ir::Op::Add) || expr.is(ir::Op::Multiply)) &&
           std::ranges::all_of(expr.operands,
                               [&](const ir::ExprPtr& operand) { return is_unsigned(*operand); });
  }

 private:
  static bool is_square(const ir::Expr& product) {
    const auto* left = product.operands[0]->as<ir::Read>();
    const auto* right = product.operands[1]->as<ir::Read>();
    return left && right && left->variable == right->variable;
  }

  std::set<ir::VariableId> unsigned_;
};

// Zero for any other expression.
double constant_fraction(const ir::Expr& expr) {
  const auto* known = expr.as<ir::Constant>();
  return known && ir::is_fraction(expr.type) && std::isfinite(known->value.as_double())
             ? known->value.as_double()
             : 0;
}

// A power of two is a plain product on every target.
bool divides_by_constant(const ir::Expr& expr) {
  const double size = expr.is(ir::Op::Divide) ? std::fabs(constant_fraction(*expr.operands[1])) : 0;
  int exponent = 0;
  return size >= 0x1p-20 && size <= 0x1p20 && std::frexp(size, &exponent) != 0.5;
}

std::optional<std::string> cheaper(const ir::Expr& expr, const Signs& signs, CExpressions& spelling) {
  if (expr.operands.size() != 2) return std::nullopt;
  const ir::Expr& left = *expr.operands[0];
  const ir::Expr& right = *expr.operands[1];
  const auto call = [&](std::string_view function, const ir::Expr& value, const ir::Expr& constant) {
    return fmt::format("pc::{}({}, {})", function, spelling.expr(value), spelling.expr(constant));
  };
  if (divides_by_constant(expr)) return call("divide_by_constant", left, right);
  const bool is_strict = expr.is(ir::Op::Less);
  if (!is_strict && !expr.is(ir::Op::LessEqual)) return std::nullopt;
  if (constant_fraction(right) > 0 && signs.is_unsigned(left))
    return call(is_strict ? "is_below" : "is_at_most", left, right);
  if (constant_fraction(left) > 0 && signs.is_unsigned(right))
    return call(is_strict ? "is_above" : "is_at_least", right, left);
  return std::nullopt;
}

}  // namespace

void reduce_strength(const ir::Kernel& kernel, CExpressions& spelling) {
  spelling.add_shortcut(
      [signs = Signs(kernel), &spelling](const ir::Expr& expr) { return cheaper(expr, signs, spelling); });
}

}  // namespace percuda::emit
