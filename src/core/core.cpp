#include "src/core/core.hpp"

#include <algorithm>
#include <map>

#include "src/support/overloaded.hpp"

namespace percuda::core {

bool same(const Expr& left, const Expr& right) {
  if (&left == &right) return true;
  return left.node == right.node && !left.as<NewArray>() &&
         std::equal(left.operands.begin(), left.operands.end(), right.operands.begin(), right.operands.end(),
                    [](const ExprPtr& one, const ExprPtr& other) { return same(*one, *other); });
}

std::optional<Number> constant_number(const Expr& expr) {
  const auto* constant = expr.as<Constant>();
  return constant ? constant->value : std::nullopt;
}

bool is_undef(const Expr& expr) { return expr.as<Constant>() && !constant_number(expr); }

std::vector<ExprPtr*> expressions_in(Stmt& stmt) {
  std::vector<ExprPtr*> places;
  const auto each = [&](auto&... exprs) { ((exprs ? places.push_back(&exprs) : void()), ...); };
  const auto all = [&](std::vector<ExprPtr>& exprs) { std::ranges::for_each(exprs, each); };
  match(
      stmt.node, [&](Assign& assign) { each(assign.value); },
      [&](Store& store) { each(store.value, store.element); }, [&](If& branch) { each(branch.condition); },
      [&](Count& count) { each(count.first, count.last, count.over); }, [&](Die& die) { all(die.values); },
      [&](Print& print) { all(print.values); }, [&](Edit& edit) { all(edit.operands); },
      [&](Call& call) {
        all(call.arguments);
        all(call.originals);
        all(call.held_by_index);
      },
      [&](BlockCall& call) { all(call.operands); }, [](auto&) {});
  return places;
}

std::vector<ExprPtr> expressions_of(const Stmt& stmt) {
  std::vector<ExprPtr> exprs;
  for (const ExprPtr* place : expressions_in(const_cast<Stmt&>(stmt))) exprs.push_back(*place);
  return exprs;
}

std::vector<const Block*> blocks_of(const Stmt& stmt) {
  using Blocks = std::vector<const Block*>;
  return match(
      stmt.node,
      [](const If& branch) {
        return Blocks{&branch.then, &branch.otherwise};
      },
      [](const auto& node) {
        if constexpr (requires { node.body; }) return Blocks{&node.body};
        return Blocks{};
      });
}

std::vector<Block*> blocks_in(Stmt& stmt) {
  std::vector<Block*> blocks;
  for (const Block* block : blocks_of(stmt)) blocks.push_back(const_cast<Block*>(block));
  return blocks;
}

std::vector<VariableId> variables_set_by(const Stmt& stmt) {
  if (const auto* assign = stmt.as<Assign>()) return {assign->variable};
  if (const auto* count = stmt.as<Count>()) return {count->counter};
  if (const auto* call = stmt.as<Call>()) return call->results;
  if (const auto* call = stmt.as<BlockCall>()) return {call->result};
  return {};
}

void for_each_stmt(const Block& block, const std::function<void(const Stmt&)>& visit) {
  for (const Stmt& stmt : block) {
    visit(stmt);
    for (const Block* inner : blocks_of(stmt)) for_each_stmt(*inner, visit);
  }
}

// Nodes that were one stay one, as `+=` is known by that.
void rewrite_expressions(Block& block, const std::function<ExprPtr(const ExprPtr&)>& rewrite) {
  for (Stmt& stmt : block) {
    std::map<ExprPtr, ExprPtr> done;
    const std::function<ExprPtr(const ExprPtr&)> visit = [&](const ExprPtr& expr) {
      if (const auto known = done.find(expr); known != done.end()) return known->second;
      std::vector<ExprPtr> operands = expr->operands;
      for (ExprPtr& operand : operands) operand = visit(operand);
      const bool is_same = operands == expr->operands;
      return done[expr] = rewrite(
                 is_same ? expr
                         : std::make_shared<const Expr>(Expr{expr->span, expr->node, std::move(operands)}));
    };
    for (ExprPtr* expr : expressions_in(stmt)) *expr = visit(*expr);
    for (Block* inner : blocks_in(stmt)) rewrite_expressions(*inner, rewrite);
  }
}

void for_each_node(const Stmt& stmt, const std::function<void(const Expr&)>& visit) {
  std::vector<ExprPtr> pending = expressions_of(stmt);
  while (!pending.empty()) {
    const ExprPtr expr = std::move(pending.back());
    pending.pop_back();
    visit(*expr);
    pending.insert(pending.end(), expr->operands.begin(), expr->operands.end());
  }
}

}  // namespace percuda::core
