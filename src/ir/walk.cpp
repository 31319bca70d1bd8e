#include "src/ir/walk.hpp"

#include <iterator>
#include <utility>

#include "src/ir/make.hpp"
#include "src/support/deadline.hpp"

namespace percuda::ir {

void for_each_node(const ExprPtr& expr, const std::function<void(const ExprPtr&)>& visit) {
  visit(expr);
  for (const ExprPtr& operand : expr->operands) for_each_node(operand, visit);
}

void for_each_node(const Stmt& stmt, const std::function<void(const ExprPtr&)>& visit) {
  Deadline::poll();
  for_each_expr(stmt, [&](const ExprPtr& expr) { for_each_node(expr, visit); });
}

std::vector<VariableId> variables_set_by(const Stmt& stmt) {
  std::vector<VariableId> variables;
  for_each_variable_set(stmt, [&](VariableId variable) { variables.push_back(variable); });
  return variables;
}

const Parallel* parallel_loop_of(const Kernel& kernel) {
  return kernel.body.size() == 1 && !kernel.is_block_level() ? kernel.body[0].as<Parallel>() : nullptr;
}

std::optional<LabelId> conditional_exit(const Stmt& stmt) {
  const auto* test = stmt.as<If>();
  const auto* jump =
      test && test->otherwise.empty() && test->then.size() == 1 ? test->then[0].as<Leave>() : nullptr;
  return jump ? std::optional(jump->label) : std::nullopt;
}

bool goes_beyond_numbers(const Block& block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) {
    found |= stmt.as<Perform>() || stmt.as<Call>() || stmt.as<Print>();
    for_each_node(stmt, [&](const ExprPtr& expr) { found |= expr->as<Intrinsic>() != nullptr; });
  });
  return found;
}

bool has_checks(const Block& block) {
  bool found = false;
  for_each_stmt(block, [&](const Stmt& stmt) { found |= stmt.as<Check>() != nullptr; });
  return found;
}

ExprPtr rewrite_bottom_up(const ExprPtr& expr, const ExprRewrite& rewrite) {
  std::vector<ExprPtr> operands;
  operands.reserve(expr->operands.size());
  for (const ExprPtr& operand : expr->operands) operands.push_back(rewrite_bottom_up(operand, rewrite));
  return rewrite(with_operands(expr, std::move(operands)));
}

void rewrite_bottom_up(Block& block, const ExprRewrite& rewrite) {
  for_each_stmt(block, [&](Stmt& stmt) {
    for_each_expr(stmt, [&](ExprPtr& expr) { expr = rewrite_bottom_up(expr, rewrite); });
  });
}

void rewrite_statements(Block& block, const std::function<void(Stmt, Block&)>& rewrite) {
  Block rewritten;
  for (Stmt& stmt : block) {
    for_each_block(stmt, [&](Block& inner) { rewrite_statements(inner, rewrite); });
    rewrite(std::move(stmt), rewritten);
  }
  block = std::move(rewritten);
}

Stmt with_blocks(const Stmt& stmt, const std::function<Block(const Block&)>& rewrite) {
  std::vector<Block> blocks;
  for_each_block(stmt, [&](const Block& inner) { blocks.push_back(rewrite(inner)); });
  Stmt copy = stmt;
  auto next = blocks.begin();
  for_each_block(copy, [&](Block& inner) { inner = std::move(*next++); });
  return copy;
}

void append(Block& block, Block more) { std::move(more.begin(), more.end(), std::back_inserter(block)); }

}  // namespace percuda::ir
