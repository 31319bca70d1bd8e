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

std::vector<ExprPtr> expressions_of(const Stmt& stmt) {
  using Expressions = std::vector<ExprPtr>;
  return match(
      stmt.node, [](const Assign& assign) { return Expressions{assign.value}; },
      [](const Store& store) {
        return Expressions{store.value, store.element};
      },
      [](const If& branch) { return Expressions{branch.condition}; },
      [](const Count& count) {
        return Expressions{count.first, count.last};
      },
      [](const Die& die) { return die.values; }, [](const auto&) { return Expressions{}; });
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

}  // namespace percuda::core
