#include "src/passes/hoist_loads.hpp"

#include <utility>

#include "src/analysis/liveness.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

class LoadHoister {
 public:
  LoadHoister(Kernel& kernel, const For& loop) : kernel_(kernel), changing_{loop.counter} {
    for_each_stmt(loop.body, [&](const Stmt& stmt) {
      for (const VariableId variable : variables_set_by(stmt)) changing_.insert(variable);
    });
  }

  // Goes only where the expression is sure to be evaluated.
  ExprPtr without_fixed_loads(const ExprPtr& expr) {
    if (expr->operands.empty() || expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or)) return expr;
    if (expr->is(Op::Load) && is_fixed(expr)) {
      const VariableId element = add_variable(kernel_, "", expr->type);
      loads_.push_back({expr->span, Assign{element, expr}});
      return with_range(read(kernel_, element), expr->range);
    }
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : expr->operands) operands.push_back(without_fixed_loads(operand));
    return operands == expr->operands ? expr : with_operands(expr, std::move(operands));
  }

  Block loads() && { return std::move(loads_); }

 private:
  bool is_fixed(const ExprPtr& load) const {
    bool fixed = true;
    for_each_node(load, [&](const ExprPtr& node) {
      if (const auto* named = node->as<Read>()) fixed &= !changing_.contains(named->variable);
      if (!node->is(Op::Load)) return;
      for (const ArrayId origin : node->operands[0]->array_type().origins)
        fixed &= !kernel_[origin].written && kernel_[origin].role == Array::Role::Argument;
    });
    return fixed;
  }

  Kernel& kernel_;
  VariableSet changing_;
  Block loads_;
};

}  // namespace

void hoist_loads(Kernel& kernel) {
  rewrite_statements(kernel.body, [&](Stmt stmt, Block& out) {
    auto* loop = stmt.as<For>();
    if (!loop) return out.push_back(std::move(stmt));
    LoadHoister hoister(kernel, *loop);
    // Any other statement may be what keeps a load within bounds.
    for (auto next = loop->body.begin(); next != loop->body.end() && next->as<Assign>(); ++next)
      next->as<Assign>()->value = hoister.without_fixed_loads(next->as<Assign>()->value);
    Block guarded = std::move(hoister).loads();
    if (guarded.empty()) return out.push_back(std::move(stmt));
    const ExprPtr has_trips = apply(Op::Less, {loop->begin, loop->end});
    guarded.push_back(std::move(stmt));
    const Span span = guarded.back().span;
    out.push_back({span, If{has_trips, std::move(guarded)}});
  });
}

}  // namespace percuda::ir
