#include "src/schedule/boundaries.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <utility>

#include "src/ir/make.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/straighten.hpp"

namespace percuda::schedule {
namespace {

class BoundaryRemover {
 public:
  BoundaryRemover(const ir::Kernel& kernel, const ir::CallShape& call)
      : kernel_(kernel), values_(kernel, call), fixed_(fixed_for_a_cell(kernel)) {}

  ir::ExprPtr settled(const ir::ExprPtr& expr) {
    if (!expr->as<ir::Op>() || expr->operands.size() != 2) return expr;
    const std::optional<Polynomial> left = polynomial_of(kernel_, fixed_, *expr->operands[0]);
    const std::optional<Polynomial> right = polynomial_of(kernel_, fixed_, *expr->operands[1]);
    const ir::ExprPtr plain = left && right ? inside(*expr, *left, *right) : nullptr;
    return plain ? plain : expr;
  }

  std::vector<Polynomial> margins() && { return std::move(margins_); }

 private:
  // What the operation comes to in the interior, or null.
  ir::ExprPtr inside(const ir::Expr& expr, const Polynomial& left, const Polynomial& right) {
    const ir::Op op = *expr.as<ir::Op>();
    switch (op) {
      case ir::Op::Less: return decided(right - left + -1);
      case ir::Op::LessEqual: return decided(right - left);
      case ir::Op::Equal:
      case ir::Op::NotEqual:
        return assume({right - left + -1}) || assume({left - right + -1})
                   ? ir::boolean(op == ir::Op::NotEqual)
                   : nullptr;
      case ir::Op::InBounds: return assume({left, right - left + -1}) ? ir::boolean(true) : nullptr;
      case ir::Op::FromEnd: return assume({left}) ? expr.operands[0] : nullptr;
      case ir::Op::Remainder:
      case ir::Op::Modulo:
        if (assume({left, right - left + -1})) return expr.operands[0];
        // As in `($x - 1 + $n) % $n`.
        return assume({left - right, right * 2 - left + -1}) ? ir::apply(ir::Op::Subtract, expr.operands)
                                                             : nullptr;
      default: return nullptr;
    }
  }

  // Whether it is not negative.
  ir::ExprPtr decided(const Polynomial& margin) {
    if (assume({margin})) return ir::boolean(true);
    return assume({margin * -1 + -1}) ? ir::boolean(false) : nullptr;
  }

  bool assume(std::initializer_list<Polynomial> wanted) {
    const auto is_likely = [&](const Polynomial& margin) {
      return std::ranges::all_of(
                 grid_of(kernel_).axes,
                 [&](const auto& axis) { return margin.stride(axis.counter).as_constant().has_value(); }) &&
             holds_inside(kernel_, values_, margin);
    };
    // A test of inputs alone would tie the schedule to a flag that the next call may flip.
    const auto varies = [&](const Polynomial& margin) {
      return std::ranges::any_of(grid_of(kernel_).axes,
                                 [&](const auto& axis) { return margin.depends_on(axis.counter); });
    };
    if (!std::ranges::any_of(wanted, varies) || !std::ranges::all_of(wanted, is_likely)) return false;
    for (const Polynomial& margin : wanted) keep(margin);
    return true;
  }

  void keep(const Polynomial& margin) {
    for (Polynomial& known : margins_) {
      if (const std::optional<std::int64_t> slack = (known - margin).as_constant()) {
        if (*slack > 0) known = margin;
        return;
      }
    }
    margins_.push_back(margin);
  }

  const ir::Kernel& kernel_;
  Values values_;
  ir::VariableSet fixed_;
  std::vector<Polynomial> margins_;
};

}  // namespace

std::vector<Polynomial> remove_boundaries(ir::Kernel& kernel, const ir::CallShape& call) {
  BoundaryRemover remover(kernel, call);
  straighten(kernel, [&](const ir::ExprPtr& expr) { return remover.settled(expr); });
  return std::move(remover).margins();
}

bool holds_inside(const ir::Kernel& kernel, const Values& values, const Polynomial& margin) {
  constexpr int parts = 8;
  std::map<ir::VariableId, ir::Range> box = box_of(kernel, values.call());
  for (auto& [counter, range] : box) {
    const Int128 rim = (range.greatest + 1) / parts;
    range = {rim, range.greatest - rim};
  }
  return values.over(margin, box).least >= 0;
}

}  // namespace percuda::schedule
