#pragma once

#include "src/specialise/context.hpp"
#include "src/support/restore.hpp"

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
  bool is_silent_of_text() const { return silence_.of_text && !needs_numbers_; }
  // If so, a string that is no number is meanwhile an error even where perl is silent.
  [[nodiscard]] Restore<bool> needing_numbers(bool is_so) { return {needs_numbers_, is_so}; }

 private:
  const Signature& signature_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  Strings& strings_;
  Variables& variables_;
  ValueTyping& values_;

  Silence silence_;  // Of the statement at hand. A grid kernel has none.
  bool needs_numbers_ = false;
};

}  // namespace percuda::specialise
