#include "src/standalone/tidy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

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

int count_settings(const ir::Block& block, ir::VariableId variable) {
  int count = 0;
  ir::for_each_stmt(block, [&](const ir::Stmt& stmt) {
    ir::for_each_variable_set(stmt, [&](ir::VariableId set) { count += set == variable ? 1 : 0; });
  });
  return count;
}

// Whether it is one less than an array's length, or than a variable that keeps its first value.
bool is_last_index(const ir::Expr& expr, const ir::Kernel& host) {
  if (offset_of(expr) != -1) return false;
  const ir::Expr& length = *ir::without_exact_conversions(expr.operands[0]);
  if (length.as<ir::Extent>()) return length.operands[0]->as<ir::WholeArray>() != nullptr;
  const std::optional<ir::VariableId> variable = parallel::variable_of(length);
  if (!variable || host[*variable].name.empty()) return false;
  if (std::ranges::count(host.inputs, *variable, &ir::Input::variable) > 0)
    return count_settings(host.body, *variable) == 0;
  return count_settings(host.body, *variable) == 1 &&
         std::ranges::any_of(host.body, [&](const ir::Stmt& stmt) {
           return stmt.as<ir::Assign>() && stmt.as<ir::Assign>()->variable == *variable;
         });
}

bool is_else_of(const ir::If& first, const ir::If& second) {
  const std::optional<ir::VariableId> flag = parallel::variable_of(*first.condition);
  return flag && first.otherwise.empty() && second.otherwise.empty() && second.condition->is(ir::Op::Not) &&
         parallel::variable_of(*second.condition->operands[0]) == flag &&
         count_settings(first.then, *flag) == 0;
}

}  // namespace

void inline_last_indices(ir::Kernel& host) {
  std::map<ir::VariableId, ir::ExprPtr> indices;
  ir::for_each_stmt(host.body, [&](const ir::Stmt& stmt) {
    const auto* setting = stmt.as<ir::Assign>();
    if (setting && host[setting->variable].name.empty() && is_last_index(*setting->value, host) &&
        count_settings(host.body, setting->variable) == 1)
      indices[setting->variable] = setting->value;
  });
  for (const auto& [variable, value] : indices) parallel::substitute(host.body, variable, value);
  ir::rewrite_statements(host.body, [&](ir::Stmt stmt, ir::Block& block) {
    const auto* setting = stmt.as<ir::Assign>();
    if (!setting || !indices.contains(setting->variable)) block.push_back(std::move(stmt));
  });
}

void join_opposite_tests(ir::Block& block) {
  ir::rewrite_statements(block, [](ir::Stmt stmt, ir::Block& kept) {
    auto* first = kept.empty() ? nullptr : kept.back().as<ir::If>();
    auto* second = stmt.as<ir::If>();
    if (!first || !second || !is_else_of(*first, *second)) return kept.push_back(std::move(stmt));
    first->otherwise = std::move(second->then);
  });
}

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
