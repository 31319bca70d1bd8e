#include "src/schedule/inspect.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/analysis/work.hpp"
#include "src/ir/memory_kinds.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::schedule {
namespace {

bool is_ordinary(const ir::Stmt& stmt) {
  bool is_known = stmt.as<ir::Assign>() || stmt.as<ir::Store>() || stmt.as<ir::Check>() ||
                  stmt.as<ir::If>() || stmt.as<ir::Loop>() || stmt.as<ir::For>() || stmt.as<ir::Region>() ||
                  stmt.as<ir::Leave>();
  ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
    is_known &= expr->as<ir::Op>() || expr->as<ir::Constant>() || expr->as<ir::Read>() ||
                expr->as<ir::CallBuiltin>() || expr->as<ir::WholeArray>() || expr->as<ir::Extent>();
    is_known &= !std::holds_alternative<ir::Handle>(expr->type);
  });
  return is_known;
}

int weight_of_node(const ir::Expr& expr) {
  constexpr int library_function = 60;
  constexpr int division = 20;
  const auto* op = expr.as<ir::Op>();
  if (!op) return expr.as<ir::CallBuiltin>() ? library_function : 0;
  switch (*op) {
    case ir::Op::Power:
    case ir::Op::Ratio:
    case ir::Op::WholeRatio: return 2 * library_function;
    case ir::Op::Divide:
    case ir::Op::Quotient:
    case ir::Op::Remainder:
    case ir::Op::Modulo: return expr.operands[1]->as<ir::Constant>() ? division / 2 : division;
    case ir::Op::Row:
    case ir::Op::Convert: return 0;
    default: return 1;
  }
}

void add_certain_loads(const ir::Expr& expr, std::set<const ir::Expr*>& loads) {
  if (expr.is(ir::Op::Load)) loads.insert(&expr);
  for (const ir::ExprPtr& operand : std::span(expr.operands).first(is_lazy(expr) ? 1 : expr.operands.size()))
    add_certain_loads(*operand, loads);
}

}  // namespace

bool is_schedulable(const ir::Kernel& kernel) {
  const ir::Parallel* grid = ir::parallel_loop_of(kernel);
  if (!grid || ir::has_memory_kinds(kernel)) return false;
  bool is_plain = std::ranges::all_of(grid->axes, [&](const ir::Parallel::Axis& axis) {
    return axis.extent->primitive() == ir::Primitive::I32 || axis.extent->primitive() == ir::Primitive::I64;
  });
  ir::for_each_stmt(grid->body, [&](const ir::Stmt& stmt) { is_plain &= is_ordinary(stmt); });
  return is_plain;
}

bool is_grid(const ir::Kernel& kernel) {
  return parallel_loop_of(kernel) &&
         std::ranges::count(kernel.inputs, ir::Input::From::GridExtent, &ir::Input::from) > 0;
}

const ir::Parallel& grid_of(const ir::Kernel& kernel) { return *kernel.body.front().as<ir::Parallel>(); }
ir::Parallel& grid_of(ir::Kernel& kernel) { return *kernel.body.front().as<ir::Parallel>(); }

ir::VariableSet fixed_for_a_cell(const ir::Kernel& kernel) {
  ir::VariableSet fixed = inputs_of(kernel);
  for (const ir::Parallel::Axis& axis : grid_of(kernel).axes) fixed.insert(axis.counter);
  return fixed;
}

std::map<ir::VariableId, ir::Range> box_of(const ir::Kernel& kernel, const ir::CallShape& call) {
  std::map<ir::VariableId, ir::Range> box;
  const std::vector<ir::Parallel::Axis>& axes = grid_of(kernel).axes;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) box[axes[axis].counter] = {0, call.grid[axis] - 1};
  return box;
}

bool is_linear_in_grid(const ir::Kernel& kernel, const Polynomial& polynomial) {
  return std::ranges::none_of(grid_of(kernel).axes, [&](const ir::Parallel::Axis& axis) {
    return polynomial.stride(axis.counter).depends_on(axis.counter);
  });
}

ir::VariableSet mentioned_in(std::span<const ir::Stmt> block) {
  ir::VariableSet mentioned = ir::variables_set_in(block);
  ir::for_each_stmt(block, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      if (const auto* named = expr->as<ir::Read>()) mentioned.insert(named->variable);
    });
  });
  return mentioned;
}

bool has_way_out(std::span<const ir::Stmt> block) { return !ir::labels_left_by(block).empty(); }

ir::VariableSet mentioned_in(const ir::ExprPtr& expr) {
  ir::VariableSet mentioned;
  ir::for_each_node(expr, [&](const ir::ExprPtr& node) {
    if (const auto* named = node->as<ir::Read>()) mentioned.insert(named->variable);
  });
  return mentioned;
}

ir::VariableSet inputs_of(const ir::Kernel& kernel) {
  ir::VariableSet inputs;
  for (const ir::Input& input : kernel.inputs) inputs.insert(input.variable);
  return inputs;
}

bool has_loads(const ir::ExprPtr& expr) {
  return expr->is(ir::Op::Load) || std::ranges::any_of(expr->operands, has_loads);
}

bool is_lazy(const ir::Expr& expr) {
  return expr.is(ir::Op::Select) || expr.is(ir::Op::And) || expr.is(ir::Op::Or);
}

std::set<const ir::Expr*> certain_loads(const ir::Stmt& stmt) {
  std::set<const ir::Expr*> loads;
  if (const auto* check = stmt.as<ir::Check>()) {
    add_certain_loads(*check->condition, loads);
  } else {
    ir::for_each_expr(stmt, [&](const ir::ExprPtr& expr) { add_certain_loads(*expr, loads); });
  }
  return loads;
}

double typical_trips(const ir::Kernel& kernel, const ir::CallShape& call) {
  double trips = 0;
  ir::estimate_work(kernel, call, 1, [&](const ir::LoopWork& loop) { trips = std::max(trips, loop.trips); });
  return trips;
}

int words_of(ir::Primitive type) {
  if (type == ir::Primitive::I128) return 4;
  return type == ir::Primitive::F64 || type == ir::Primitive::I64 || type == ir::Primitive::U64 ? 2 : 1;
}

int weight_of(const ir::ExprPtr& expr) {
  int weight = 0;
  ir::for_each_node(expr, [&](const ir::ExprPtr& node) { weight += weight_of_node(*node); });
  return weight;
}

int weight_of(std::span<const ir::Stmt> block) {
  constexpr int report = 12;
  int weight = 0;
  ir::for_each_stmt(block, [&](const ir::Stmt& stmt) {
    if (stmt.as<ir::Check>()) weight += report;
    if (stmt.as<ir::Store>()) ++weight;
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) { weight += weight_of_node(*expr); });
  });
  return weight;
}

}  // namespace percuda::schedule
