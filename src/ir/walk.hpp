#pragma once

// Traversals, so that a pass names only the nodes that it cares about. Each takes a tree that is const or
// not.

#include <functional>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// The statement's own expressions, not those of its blocks.
template <class Statement, class Visit>
void for_each_expr(Statement& stmt, Visit&& visit) {
  const auto each = [&](auto&... exprs) { ((exprs ? visit(exprs) : void()), ...); };
  if (auto* assign = stmt.template as<Assign>()) each(assign->value);
  if (auto* store = stmt.template as<Store>()) each(store->array, store->index, store->value);
  if (auto* update = stmt.template as<Update>()) {
    each(update->array, update->index, update->addend, update->value);
  }
  if (auto* branch = stmt.template as<If>()) each(branch->condition);
  if (auto* loop = stmt.template as<For>()) each(loop->begin, loop->end);
  if (auto* check = stmt.template as<Check>()) {
    each(check->condition);
    for (auto& value : check->values) each(value);
  }
  const auto all = [&](auto& exprs) {
    for (auto& expr : exprs) each(expr);
  };
  if (auto* perform = stmt.template as<Perform>()) all(perform->operands);
  if (auto* call = stmt.template as<Call>()) all(call->arguments);
  if (auto* yield = stmt.template as<Yield>()) all(yield->values);
  if (auto* print = stmt.template as<Print>()) all(print->values);
  if (auto* parallel = stmt.template as<Parallel>()) {
    for (auto& axis : parallel->axes) each(axis.extent);
  }
}

template <class Statement, class Visit>
void for_each_block(Statement& stmt, Visit&& visit) {
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.body; }) visit(node.body);
        if constexpr (requires { node.then; }) {
          visit(node.then);
          visit(node.otherwise);
        }
      },
      stmt.node);
}

// Every statement at any depth, each before those inside it.
template <class Statements, class Visit>
void for_each_stmt(Statements& block, Visit&& visit) {
  for (auto& stmt : block) {
    visit(stmt);
    for_each_block(stmt, [&](auto& inner) { for_each_stmt(inner, visit); });
  }
}

// The expression and all inside it.
void for_each_node(const ExprPtr& expr, const std::function<void(const ExprPtr&)>& visit);
// Every node of the statement's own expressions.
void for_each_node(const Stmt& stmt, const std::function<void(const ExprPtr&)>& visit);

// The variables that the statement itself sets: one that it assigns, a counter, a result, or an Update's
// `old`.
template <class Statement, class Visit>
void for_each_variable_set(Statement& stmt, Visit&& visit) {
  if (auto* assign = stmt.template as<Assign>()) visit(assign->variable);
  if (auto* update = stmt.template as<Update>()) visit(update->old);
  if (auto* loop = stmt.template as<For>()) visit(loop->counter);
  if (auto* perform = stmt.template as<Perform>(); perform && perform->result) visit(*perform->result);
  if (auto* call = stmt.template as<Call>()) {
    for (auto& result : call->results) visit(result);
  }
  if (auto* parallel = stmt.template as<Parallel>()) {
    for (auto& axis : parallel->axes) visit(axis.counter);
  }
}
std::vector<VariableId> variables_set_by(const Stmt& stmt);

// Whether the block has a statement or an intrinsic that is about more than numbers and typed arrays.
bool goes_beyond_numbers(const Block& block);
bool has_checks(const Block& block);
// The region that the statement leaves, if all that it does is to leave one on a condition.
std::optional<LabelId> conditional_exit(const Stmt& stmt);
// The loop, if the kernel is one parallel loop that a schedule may lay out as it likes; else null.
const Parallel* parallel_loop_of(const Kernel& kernel);

using ExprRewrite = std::function<ExprPtr(const ExprPtr&)>;
// Replaces each node, after its operands.
ExprPtr rewrite_bottom_up(const ExprPtr& expr, const ExprRewrite& rewrite);
void rewrite_bottom_up(Block& block, const ExprRewrite& rewrite);
// Replaces each statement, after its blocks, with those that `rewrite` appends.
void rewrite_statements(Block& block, const std::function<void(Stmt, Block&)>& rewrite);

// A copy of the statement, whose blocks are what `rewrite` makes of the original's own.
Stmt with_blocks(const Stmt& stmt, const std::function<Block(const Block&)>& rewrite);

void append(Block& block, Block more);

}  // namespace percuda::ir
