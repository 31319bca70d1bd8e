#pragma once

#include "src/specialise/context.hpp"
#include "src/specialise/strings.hpp"

namespace percuda::specialise {

// Types the operations that make a new string.
class NewStringTyping {
 public:
  explicit NewStringTyping(Typing& all);

  Value build(const core::Expr& expr, core::TextOp op);

 private:
  Value overwrite(const Value& text, const ir::ExprPtr& offset, const Value& part, Span span);
  Value change_case(const Value& text, pc::TextEdit how, Span span);

  Writer& writer_;
  Arithmetic& arithmetic_;
  Strings& strings_;
  MessageTyping& messages_;
  ValueTyping& values_;
  Coercions& coercions_;
};

}  // namespace percuda::specialise
