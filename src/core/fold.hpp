#pragma once

#include <vector>

#include "src/core/core.hpp"

namespace percuda::core {

// The integer that `int`, `%` and the bit operators take a number for, if it is one of perl's.
std::optional<Int128> truncated(Number number);

// Whether it gives perl's true or false, as a comparison does.
bool gives_truth(Operator op);

// Makes an expression. Constant operands are folded as perl folds them, so `2**64` and `9**9**9` are
// doubles and not overflows. What would fail is left to fail when it runs.
ExprPtr make(Span span, decltype(Expr::node) node, std::vector<ExprPtr> operands = {});

inline ExprPtr make_false(Span span) { return make(span, Constant{Number::integer(0), true}); }
inline ExprPtr make_true(Span span) { return make(span, Constant{Number::integer(1), true}); }
inline bool is_boolean(const Expr& expr) { return expr.as<Constant>() && expr.as<Constant>()->is_boolean; }
inline bool is_false(const Expr& expr) {
  return is_boolean(expr) && !constant_number(expr).value().is_true();
}
inline ExprPtr make_integer(Span span, Int128 value) { return make(span, Constant{Number::integer(value)}); }

}  // namespace percuda::core
