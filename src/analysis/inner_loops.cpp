#include "src/analysis/inner_loops.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "src/analysis/invariants.hpp"
#include "src/analysis/liveness.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

bool has_vector_instruction(const Expr& node) {
  if (const auto* called = node.as<CallBuiltin>()) return called->builtin->c_name == "sqrt";
  const bool is_call = node.is(Op::Power) || node.is(Op::Ratio) || node.is(Op::WholeRatio) ||
                       node.is(Op::Quotient) || node.is(Op::Remainder) || node.is(Op::Modulo);
  return !is_call && !node.as<Intrinsic>() && node.type != Type{Primitive::I128};
}

// How far the integer moves from one trip to the next, if it is a sum that has the counter in it at most.
std::optional<int> slope_of(const ExprPtr& index, VariableId counter) {
  if (!reads(index, counter)) return 0;
  if (index->as<Read>()) return 1;
  if (!is_integer(index->type)) return std::nullopt;
  if (index->is(Op::Convert)) return slope_of(index->operands[0], counter);
  if (!index->is(Op::Add) && !index->is(Op::Subtract)) return std::nullopt;
  const std::optional<int> left = slope_of(index->operands[0], counter);
  const std::optional<int> right = slope_of(index->operands[1], counter);
  if (!left || !right) return std::nullopt;
  return index->is(Op::Add) ? *left + *right : *left - *right;
}

bool runs_along_memory(const For& loop) {
  bool suits = true;
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    suits &= stmt.as<Assign>() || stmt.as<Store>() || stmt.as<If>();
    for_each_node(stmt, [&](const ExprPtr& node) { suits &= has_vector_instruction(*node); });
  });
  if (!suits) return false;
  const Invariants invariants(loop.body);
  return std::ranges::all_of(accesses_in(loop.body), [&](const Access& access) {
    const ExprPtr row = invariants.lifted(access.array);
    const ExprPtr index = invariants.lifted(access.index);
    if (!row || !index || reads(row, loop.counter)) return false;
    const std::optional<int> slope = slope_of(index, loop.counter);
    return slope && (std::abs(*slope) == 1 || (*slope == 0 && access.is_load));
  });
}

VariableSet carried_by(const For& loop) {
  VariableSet carried = variables_set_in(loop.body);
  const Liveness liveness(loop.body);
  std::erase_if(carried, [&](VariableId set) { return !liveness.at_start_of(loop.body).contains(set); });
  return carried;
}

}  // namespace

std::optional<SerialSum> find_serial_sum(const Kernel& kernel, const For& loop) {
  constexpr std::size_t most_statements = 8;
  const auto is_assignment = [](const Stmt& stmt) { return stmt.as<Assign>() != nullptr; };
  if (loop.body.size() > most_statements || !std::ranges::all_of(loop.body, is_assignment) ||
      !runs_along_memory(loop))
    return std::nullopt;
  const VariableSet carried = carried_by(loop);
  if (carried.size() != 1 || kernel[*carried.begin()].type != Type{Primitive::F64}) return std::nullopt;

  std::map<VariableId, ExprPtr> values;
  for (const Stmt& stmt : loop.body) {
    const ExprPtr value = rewrite_bottom_up(stmt.as<Assign>()->value, [&](const ExprPtr& expr) {
      const auto* named = expr->as<Read>();
      return named && values.contains(named->variable) ? values.at(named->variable) : expr;
    });
    values[stmt.as<Assign>()->variable] = value;
  }
  const VariableId total = *carried.begin();
  const Expr& next = *values.at(total);
  for (int side = 0; side < (next.is(Op::Add) ? 2 : next.is(Op::Subtract) ? 1 : 0); ++side) {
    const ExprPtr& term = next.operands[1 - side];
    if (next.operands[side]->as<Read>() && reads(next.operands[side], total) && !reads(term, total))
      return SerialSum{total, next.is(Op::Add) ? term : apply(Op::Negate, {term})};
  }
  return std::nullopt;
}

}  // namespace percuda::ir
