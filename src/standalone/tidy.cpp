#include "src/standalone/tidy.hpp"

#include <fmt/core.h>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/standalone/loops.hpp"

namespace percuda::standalone {
namespace {

// What the expression adds to its first operand, if that is a small constant.
std::optional<Int128> offset_of(const ir::Expr& expr) {
  constexpr ir::Range small{-(1 << 20), 1 << 20};
  if ((!expr.is(ir::Op::Add) && !expr.is(ir::Op::Subtract)) || !ir::is_integer(expr.type) ||
      expr.primitive() == ir::Primitive::U64)
    return std::nullopt;
  const auto* known = expr.operands[1]->as<ir::Constant>();
  if (!known || !ir::Range::just(known->value.as_integer()).within(small)) return std::nullopt;
  return expr.is(ir::Op::Add) ? known->value.as_integer() : -known->value.as_integer();
}

}  // namespace

void join_constants(ir::Block& block) {
  ir::rewrite_bottom_up(block, [](const ir::ExprPtr& expr) {
    std::optional<Int128> offset = offset_of(*expr);
    if (!offset) return expr;
    ir::ExprPtr base = expr->operands[0];
    if (const std::optional<Int128> inner = offset_of(*base)) {
      *offset += *inner;
      base = base->operands[0];
    }
    if (*offset == 0) return base;
    const ir::ExprPtr amount = ir::integer(expr->primitive(), *offset < 0 ? -*offset : *offset);
    return ir::with_range(ir::apply(*offset < 0 ? ir::Op::Subtract : ir::Op::Add, {base, amount}, expr->span),
                          expr->range);
  });
}

void name_extents(ir::Kernel& control) {
  ir::for_each_stmt(control.body, [&](const ir::Stmt& stmt) {
    const ir::Perform* measure = parallel::routine_in(stmt, ir::Routine::Measure);
    if (!measure || !control[*measure->result].name.empty()) return;
    control[*measure->result].name = fmt::format("{}_extent{}", control[array_in(measure->operands[0])].name,
                                                 number_in(measure->operands[1]));
  });
}

}  // namespace percuda::standalone
