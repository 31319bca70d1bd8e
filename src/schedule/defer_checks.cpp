#include "src/schedule/defer_checks.hpp"

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::schedule {

void defer_checks(ir::Block& block, ir::VariableId has_failed) {
  ir::for_each_stmt(block, [&](ir::Stmt& stmt) {
    const auto* check = stmt.as<ir::Check>();
    if (!check) return;
    stmt.node = ir::If{ir::apply(ir::Op::Not, {check->condition}),
                       {{stmt.span, ir::Assign{has_failed, ir::boolean(true)}}}};
  });
}

ir::Stmt leave_unless(const ir::ExprPtr& condition, ir::LabelId label, Span span) {
  return {span, ir::If{ir::apply(ir::Op::Not, {condition}), {{span, ir::Leave{label}}}}};
}

bool may_divide_by_zero(const ir::Stmt& stmt) {
  bool found = false;
  ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
    const bool divides = expr->is(ir::Op::Quotient) || expr->is(ir::Op::Remainder) ||
                         expr->is(ir::Op::Modulo) || expr->is(ir::Op::Ratio) || expr->is(ir::Op::WholeRatio);
    found |= divides && (!expr->operands[1]->as<ir::Constant>() || expr->operands[1]->range.contains(0));
  });
  return found;
}

}  // namespace percuda::schedule
