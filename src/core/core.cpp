#include "src/core/core.hpp"

#include <algorithm>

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

std::vector<ExprPtr> expressions_of(const Stmt& stmt) {
  using Expressions = std::vector<ExprPtr>;
  return match(
      stmt.node, [](const Assign& assign) { return Expressions{assign.value}; },
      [](const Store& store) {
        return Expressions{store.value, store.element};
      },
      [](const If& branch) { return Expressions{branch.condition}; },
      [](const Count& count) {
        return count.over ? Expressions{count.first, count.last, count.over}
                          : Expressions{count.first, count.last};
      },
      [](const Nest& nest) {
        Expressions extents;
        for (const Nest::Axis& axis : nest.axes) extents.push_back(axis.extent);
        return extents;
      },
      [](const Die& die) { return die.values; }, [](const Print& print) { return print.values; },
      [](const Edit& edit) { return edit.operands; },
      [](const Call& call) {
        Expressions all = call.arguments;
        all.insert(all.end(), call.originals.begin(), call.originals.end());
        return all;
      },
      [](const Offer& offer) { return Expressions{offer.condition}; },
      [](const BlockCall& call) { return call.operands; }, [](const auto&) { return Expressions{}; });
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
  std::vector<VariableId> counters;
  if (const auto* nest = stmt.as<Nest>()) {
    for (const Nest::Axis& axis : nest->axes) counters.push_back(axis.counter);
  }
  return counters;
}

void for_each_stmt(const Block& block, const std::function<void(const Stmt&)>& visit) {
  for (const Stmt& stmt : block) {
    visit(stmt);
    for (const Block* inner : blocks_of(stmt)) for_each_stmt(*inner, visit);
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
