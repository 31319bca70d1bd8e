#pragma once

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Takes undef and strings where a number is needed: as perl does if it is silent there, and else as an error.
class Coercions {
 public:
  explicit Coercions(Typing& all);

  Guess guess_of_undef() const;
  bool coerces_undef() const { return silence_.of_undef && signature_.widening.coerces(); }
  Value coerced(Value value, Span span);
  Value defined(Value value, const core::Expr& expr);
  Value numeric(const Value& value, Span span);

  void set_silence(Silence silence) { silence_ = silence; }
  bool is_silent_of_text() const { return silence_.of_text; }

 private:
  const Signature& signature_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  Strings& strings_;
  Variables& variables_;
  ValueTyping& values_;

  Silence silence_;  // Of the statement at hand. A grid kernel has none.
};

}  // namespace percuda::specialise
