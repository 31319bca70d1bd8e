#include "src/specialise/new_strings.hpp"

#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

NewStringTyping::NewStringTyping(Typing& all)
    : writer_(all.writer),
      arithmetic_(all.arithmetic),
      strings_(all.strings),
      messages_(all.messages),
      values_(all.values),
      coercions_(all.coercions) {}

// One byte needs no new string, and so can be changed in a parallel loop too.
Value NewStringTyping::change_case(const Value& text, pc::TextEdit how, Span span) {
  if (text.kind.sort != Sort::Byte)
    return strings_.build(how, strings_.box_to_spell(text, span), ir::call(ir::Intrinsic::BoxUndef), span);
  const ir::ExprPtr byte = writer_.hold(text.value);
  writer_.check(is_within(byte, {-1, INT8_MAX}), span,
                {Code::NotSupported, "not supported: changing the case of a character beyond ASCII",
                 "use `tr`, and name the bytes"});
  const bool goes_up = how == pc::TextEdit::Upper || how == pc::TextEdit::UpperFirst;
  const ir::ExprPtr other = ir::apply(ir::Op::BitXor, {byte, ir::integer(ir::Primitive::I64, 'a' - 'A')});
  return plain(Sort::Byte, ir::apply(ir::Op::Select,
                                     {is_within(byte, goes_up ? ir::Range{'a', 'z'} : ir::Range{'A', 'Z'}),
                                      other, byte}));
}

// The result comes of what the runtime gives, so that no pass takes its bytes for those of the old text.
Value NewStringTyping::overwrite(const Value& text, const ir::ExprPtr& offset, const Value& part, Span span) {
  const ir::ExprPtr shift = writer_.copy(
      ir::apply(ir::Op::WrapMultiply, {offset, ir::integer(ir::Primitive::I64, Int128{1} << 32)}));
  const auto moved = [&](ir::Op op, const ir::ExprPtr& word) {
    return plain(Sort::Text, ir::convert(ir::Primitive::U64,
                                         ir::apply(op, {ir::convert(ir::Primitive::I64, word), shift})));
  };
  const Value from_offset = moved(ir::Op::WrapAdd, strings_.as_text(text));
  const Value changed = strings_.build(pc::TextEdit::Overwrite, strings_.box(from_offset),
                                       strings_.box_to_spell(part, span), span);
  return moved(ir::Op::WrapSubtract, changed.value);
}

Value NewStringTyping::build(const core::Expr& expr, core::TextOp op) {
  using enum core::TextOp;
  const Span span = expr.span;
  std::vector<Value> operands;
  operands.reserve(expr.operands.size());
  for (const core::ExprPtr& operand : expr.operands) operands.push_back(values_.existing(*operand));
  const auto with = [&](pc::TextEdit how, const ir::ExprPtr& second) {
    return strings_.build(how, strings_.box_to_spell(operands[0], span), second, span);
  };
  const auto number = [&] { return coercions_.numeric(operands[1], expr.operands[1]->span); };

  switch (op) {
    case Concatenate: return strings_.concatenate(operands, span);
    case Repeat: {
      const ir::ExprPtr count = writer_.hold(arithmetic_.to_signed(number(), span));
      if (!coercions_.is_silent_of_text()) {
        writer_.check(is_within(count, {0, INT64_MAX}), span,
                      {Code::OutOfRange, "Negative repeat count does nothing: {} is out of range"}, {count});
      }
      return with(pc::TextEdit::Repeat, boxed_number(plain(Sort::Int, count)));
    }
    case FormatNumber: return with(pc::TextEdit::Format, messages_.to_format(number(), span));
    case FormatText: return with(pc::TextEdit::Format, strings_.box_to_spell(operands[1], span));
    case Translate: return with(pc::TextEdit::Translate, strings_.box(operands[1]));
    case Unshared: return with(pc::TextEdit::Unshared, ir::call(ir::Intrinsic::BoxUndef));
    case Overwrite: return overwrite(operands[0], arithmetic_.to_signed(number(), span), operands[2], span);
    case Reverse: return with(pc::TextEdit::Reverse, ir::call(ir::Intrinsic::BoxUndef));
    case Upper: return change_case(operands[0], pc::TextEdit::Upper, span);
    case Lower: return change_case(operands[0], pc::TextEdit::Lower, span);
    case UpperFirst: return change_case(operands[0], pc::TextEdit::UpperFirst, span);
    default: return change_case(operands[0], pc::TextEdit::LowerFirst, span);
  }
}

}  // namespace percuda::specialise
