#include "src/analysis/uses.hpp"

#include <algorithm>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {

bool reads(const ExprPtr& expr, VariableId variable) {
  if (const auto* named = expr->as<Read>()) return named->variable == variable;
  return std::ranges::any_of(expr->operands,
                             [&](const ExprPtr& operand) { return reads(operand, variable); });
}

bool has_loops(std::span<const Stmt> block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) { found |= stmt.as<Loop>() || stmt.as<For>(); });
  return found;
}

bool prints(const Block& block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) { found |= stmt.as<Print>() != nullptr; });
  return found;
}

int count_nodes(const Block& block) {
  int nodes = 0;
  for_each_stmt(block, [&](const Stmt& stmt) { for_each_node(stmt, [&](const ExprPtr&) { ++nodes; }); });
  return nodes;
}

std::set<VariableId> variables_set_in(std::span<const Stmt> block) {
  std::set<VariableId> variables;
  for_each_stmt(block, [&](const Stmt& stmt) {
    for (const VariableId variable : variables_set_by(stmt)) variables.insert(variable);
  });
  return variables;
}

std::set<LabelId> labels_left_by(std::span<const Stmt> block) {
  std::set<LabelId> labels;
  for (const Stmt& stmt : block) {
    if (const auto* leave = stmt.as<Leave>()) labels.insert(leave->label);
    std::set<LabelId> inner;
    for_each_block(stmt, [&](const Block& body) { inner.merge(labels_left_by(body)); });
    if (const auto* region = stmt.as<Region>()) inner.erase(region->label);
    labels.merge(inner);
  }
  return labels;
}

std::vector<Access> accesses_of(const Stmt& stmt) {
  std::vector<Access> accesses;
  for_each_node(stmt, [&](const ExprPtr& expr) {
    if (expr->is(Op::Load)) accesses.push_back({&stmt, expr->operands[0], expr->operands[1], true});
  });
  if (const auto* store = stmt.as<Store>()) accesses.push_back({&stmt, store->array, store->index, false});
  if (const auto* update = stmt.as<Update>())
    accesses.push_back({&stmt, update->array, update->index, false});
  return accesses;
}

std::vector<Access> accesses_in(std::span<const Stmt> block) {
  std::vector<Access> accesses;
  for_each_stmt(block, [&](const Stmt& stmt) {
    for (Access& access : accesses_of(stmt)) accesses.push_back(std::move(access));
  });
  return accesses;
}

std::set<ArrayId> arrays_written_in(std::span<const Stmt> block) {
  std::set<ArrayId> written;
  for (const Access& access : accesses_in(block)) {
    if (!access.is_load) written.insert(access.origins().begin(), access.origins().end());
  }
  return written;
}

std::vector<Access> accesses_to(ArrayId array, const Block& block) {
  std::vector<Access> accesses = accesses_in(block);
  std::erase_if(accesses,
                [&](const Access& access) { return std::ranges::count(access.origins(), array) == 0; });
  return accesses;
}

std::vector<Range> ranges_of_variables(const Kernel& kernel) {
  std::vector<Range> held(kernel.variables.size());
  const auto note = [&](VariableId variable, Range range) {
    held[index_of(variable)] = hull(held[index_of(variable)], range);
  };
  for (const Input& input : kernel.inputs) note(input.variable, input.range);
  for_each_stmt(kernel.body, [&](const Stmt& stmt) {
    if (const auto* assign = stmt.as<Assign>()) note(assign->variable, assign->value->range);
    if (stmt.as<Update>() || stmt.as<Call>() || stmt.as<Perform>()) {
      for (const VariableId set : variables_set_by(stmt)) note(set, range_of(kernel[set].type));
    }
    if (const auto* loop = stmt.as<For>()) note(loop->counter, hull(loop->begin->range, loop->end->range));
    if (const auto* parallel = stmt.as<Parallel>()) {
      for (const Parallel::Axis& axis : parallel->axes) note(axis.counter, axis.extent->range);
    }
  });
  return held;
}

}  // namespace percuda::ir
