#include "src/passes/join_exits.hpp"

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

// Spelt as the negation of a loop's own test, where it is one.
ExprPtr either(const ExprPtr& first, const ExprPtr& second) {
  if (!first->is(Op::Not) && !second->is(Op::Not)) return apply(Op::Or, {first, second});
  return apply(Op::Not, {apply(Op::And, {apply(Op::Not, {first}), apply(Op::Not, {second})})});
}

}  // namespace

void join_exits(Kernel& kernel) {
  // A longer run would make an expression too deep to walk.
  constexpr int most_joined = 16;
  int joined = 0;
  rewrite_statements(kernel.body, [&](Stmt stmt, Block& block) {
    const std::optional<LabelId> label = conditional_exit(stmt);
    if (label && !block.empty() && conditional_exit(block.back()) == label && ++joined < most_joined) {
      ExprPtr& earlier = block.back().as<If>()->condition;
      earlier = either(earlier, stmt.as<If>()->condition);
    } else {
      joined = 0;
      block.push_back(std::move(stmt));
    }
  });
}

}  // namespace percuda::ir
