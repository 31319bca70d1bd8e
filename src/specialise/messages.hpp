#pragma once

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types `die` and printing.
class MessageTyping {
 public:
  explicit MessageTyping(Typing& all);

  void die(const core::Die& die, Span span);
  void print(const core::Print& print, Span span);

  ir::ExprPtr to_format(const Value& given, Span span);

 private:
  Writer& writer_;
  Arithmetic& arithmetic_;
  Strings& strings_;
  Variables& variables_;
  ValueTyping& values_;
  Coercions& coercions_;
};

}  // namespace percuda::specialise
