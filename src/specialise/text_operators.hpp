#pragma once

#include <functional>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types `++`, `..` and the bit operators, which work on the text of some strings. Each first guesses that it
// is given none of those.
class TextOperators {
 public:
  explicit TextOperators(Typing& all);

  Value increment(const core::Expr& expr, bool may_be_unsigned);
  Value bit_operation(const core::Expr& expr, bool may_be_unsigned);
  // As Form::TextRange.
  Value start_of_range(const core::Expr& first, const core::Expr& last, Span span);
  Value end_of_range(const core::Expr& expr);
  Value item_of_range(const core::Expr& expr);

 private:
  using Arm = std::function<Value()>;

  Value either(const ir::ExprPtr& is_text, Span span, const Arm& on_text, const Arm& on_numbers);
  Value held(Value value);
  ir::ExprPtr counts_as_text(const Value& value);

  Writer& writer_;
  Arithmetic& arithmetic_;
  Strings& strings_;
  ValueTyping& values_;
  Coercions& coercions_;
};

}  // namespace percuda::specialise
