#pragma once

#include <optional>

#include "src/core/core.hpp"
#include "src/support/combiner.hpp"

namespace percuda::core {

std::optional<Combiner> combiner_for(Operator op);

// A statement that combines an element with an operand and does nothing else with its value.
struct Update {
  Combiner combiner;
  ExprPtr element;
  ExprPtr operand;
  // The element's new value. `old` and `operand` are the very nodes in it that stand for the two.
  ExprPtr value;
  const Expr* old;
};

// Knows `$a[$k]++`, `+=` and its like, `$a[$k] = max($a[$k], $v)`, `$a[$k] = $v if $v > $a[$k]` and the
// same with `?:`.
std::optional<Update> as_update(const Stmt& stmt);

}  // namespace percuda::core
