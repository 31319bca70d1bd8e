#include "src/specialise/strings.hpp"

#include <algorithm>

#include "src/core/literals.hpp"
#include "src/ir/make.hpp"
#include "src/prelude/text.hpp"

namespace percuda::specialise {

using core::ref_names;
using core::TextOp;
using ir::ExprPtr;
using ir::Intrinsic;
using ir::Op;
using ir::Primitive;

namespace {

ExprPtr whole(Int128 value) { return ir::integer(Primitive::I64, value); }

ExprPtr ref_name(std::string_view name) {
  return ir::integer(
      Primitive::U64,
      name.empty() ? 0 : pc::make_text(pc::ref_names_place + ref_names.find(name), name.size()));
}

// Half of a string's word. The pool is smaller than 2**31.
ExprPtr half_of(Op op, const ExprPtr& text, const ExprPtr& operand) {
  return ir::convert(Primitive::I64, ir::with_range(ir::apply(op, {text, operand}), {0, INT32_MAX}));
}

}  // namespace

Strings::Strings(const core::Kernel& source, const Signature& signature, Writer& writer,
                 Arithmetic& arithmetic, ArrayTable& arrays, bool keeps_false)
    : source_(source),
      constant_pool_(core::constant_pool(source)),
      writer_(writer),
      arithmetic_(arithmetic),
      arrays_(arrays),
      number_in_text_(signature.texts_have_fractions || core::may_hold_fraction(source.literals)
                          ? arithmetic.fraction_sort()
                          : Sort::Int),
      keeps_false_(keeps_false),
      hands_back_false_(signature.hands_back_false) {}

Value Strings::literal(std::string_view bytes) const {
  if (bytes.size() <= 1)
    return plain(Sort::Byte, whole(bytes.empty() ? -1 : static_cast<unsigned char>(bytes[0])));
  return plain(Sort::Text, ir::integer(Primitive::U64, text_of_literal(source_, bytes)));
}

std::optional<std::string_view> Strings::known_text(const Value& value) const {
  if (!is_string(value.kind.sort) || value.defined || !value.value->as<ir::Constant>()) return std::nullopt;
  const Int128 word = value.value->range.least;
  const bool is_byte = value.kind.sort == Sort::Byte;
  const auto place = static_cast<std::size_t>(is_byte ? std::max<Int128>(word, 0) : word >> 32);
  const auto size = static_cast<std::size_t>(is_byte ? Int128{word >= 0} : word & UINT32_MAX);
  return std::string_view(constant_pool_).substr(place, size);
}

ExprPtr Strings::as_text(const Value& string) {
  if (string.kind.sort == Sort::Text) return string.value;
  if (string.kind.sort == Sort::Nothing) return ir::integer(Primitive::U64, 0);
  const ExprPtr byte = writer_.hold(string.value);
  const ExprPtr place = ir::apply(Op::ShiftLeft, {ir::convert(Primitive::U64, byte), whole(32)});
  return ir::apply(Op::Select, {ir::apply(Op::Less, {byte, whole(0)}), ir::integer(Primitive::U64, 0),
                                ir::apply(Op::BitOr, {place, ir::integer(Primitive::U64, 1)})});
}

Value Strings::build(pc::TextEdit how, const ExprPtr& first, const ExprPtr& second, Span span) {
  const ir::VariableId made = writer_.declare({}, Primitive::I64);
  const ExprPtr word = ir::make({}, Primitive::I64, ir::Read{made});
  writer_.emit(
      ir::Perform{ir::Routine::BuildText, {pool(), whole(static_cast<pc::i64>(how)), first, second}, made});
  writer_.check_heap(word, span);
  return plain(Sort::Text, ir::convert(Primitive::U64, word));
}

Value Strings::concatenate(const std::vector<Value>& parts, Span span) {
  if (parts.size() == 1 && is_string(parts[0].kind.sort)) return parts[0];
  std::vector<ExprPtr> boxes;
  boxes.reserve(parts.size() + 1);
  for (const Value& part : parts) boxes.push_back(box_to_spell(part, span));
  if (boxes.size() == 1) boxes.push_back(box(literal("")));
  Value joined = build(pc::TextEdit::Concatenate, boxes[0], boxes[1], span);
  for (const ExprPtr& next : std::span(boxes).subspan(2))
    joined = build(pc::TextEdit::Concatenate, box(joined), next, span);
  return joined;
}

// The runtime refuses a reference.
ExprPtr Strings::box_to_spell(const Value& value, Span span) {
  if (value.kind.sort <= Sort::Text || value.kind.sort == Sort::Any)
    return box_to_print(without_booleans(value), span);
  return ir::call(Intrinsic::BoxUndef);
}

// As a string, once the guess has failed that a number needs no spelling.
Value Strings::spelt(const Value& value, Span span) {
  return arithmetic_.widening().spells_numbers() ? concatenate({value}, span) : value;
}

ExprPtr Strings::bytes_of(const Value& given, Span span) {
  const Value value = is_integral(given.kind.sort) ? given : spelt(given, span);
  require_known_false(value, span);

  if (is_string(value.kind.sort) || is_integral(value.kind.sort)) return box_as_text(value);
  ExprPtr boxed =
      writer_.hold(value.kind.sort > Sort::Any ? ir::call(Intrinsic::BoxUndef) : box_whole(value));
  arithmetic_.guards().on_escape(value.kind, boxed, span);
  writer_.check(ir::call(Intrinsic::HasBytes, {boxed}), span,
                {Code::NotSupported,
                 "not supported: a fraction or a reference as a string",
                 "compare numbers with `==`, and use `int` for a whole number",
                 {},
                 guess_of_spelling()});
  return boxed;
}

ExprPtr Strings::length(const Value& string, Span span) {
  if (const std::optional<std::string_view> known = known_text(string)) return whole(known->size());
  if (string.kind.sort == Sort::Byte)
    return ir::convert(Primitive::I64, ir::apply(Op::LessEqual, {whole(0), string.value}));
  if (string.kind.sort == Sort::Text)
    return half_of(Op::BitAnd, string.value, ir::integer(Primitive::U64, UINT32_MAX));
  return ir::call(Intrinsic::TextLength, {pool(), bytes_of(string, span)});
}

// As `substr` of one byte, which may be just outside the string at either end.
Value Strings::byte_at(const Value& string, const ExprPtr& offset, bool may_be_outside, Span span) {
  const Value held = plain(string.kind.sort, writer_.hold(string.value));
  const ExprPtr size = writer_.hold(length(held, span));
  const ExprPtr at = writer_.hold(offset);
  const ExprPtr is_inside = ir::apply(Op::InBounds, {at, size});
  const ExprPtr position = ir::apply(Op::FromEnd, {at, size});
  ExprPtr byte = held.value;
  if (held.kind.sort == Sort::Text) {
    const ExprPtr place = ir::apply(Op::Add, {half_of(Op::ShiftRight, held.value, whole(32)), position});
    byte = ir::convert(Primitive::I64, ir::apply(Op::Load, {pool(), place}, span));
  } else if (held.kind.sort != Sort::Byte) {
    byte = ir::call(Intrinsic::TextByte, {pool(), bytes_of(held, span), position});
  }
  if (may_be_outside) return plain(Sort::Byte, ir::apply(Op::Select, {is_inside, byte, whole(0)}));

  const ir::VariableId found = writer_.declare({}, Primitive::I64);
  writer_.emit(ir::If{
      is_inside, {{span, ir::Assign{found, byte}}}, writer_.capture([&] {
        writer_.check(ir::apply(Op::InBounds, {at, ir::apply(Op::Add, {size, whole(1)})}), span,
                      {Code::OutOfRange, "substr outside of string: {} is out of range for a length of {}"},
                      {at, size});
        writer_.emit(ir::Assign{found, whole(-1)});
      })});
  return plain(Sort::Byte, ir::make({}, Primitive::I64, ir::Read{found}));
}

Value Strings::substring(const std::vector<Value>& operands, Span span) {
  const ExprPtr offset = arithmetic_.to_signed(operands[1], span);
  const ExprPtr count = operands.size() > 2 ? arithmetic_.to_signed(operands[2], span) : whole(INT64_MAX);
  if (count->range == ir::Range::just(1)) return byte_at(operands[0], offset, false, span);
  const ExprPtr at = writer_.hold(offset);
  const Value text = without_booleans(spelt(operands[0], span));
  const ExprPtr part =
      writer_.copy(ir::call(Intrinsic::Substring, {pool(), bytes_of(text, span), at, count}));
  writer_.check(ir::apply(Op::Not, {has_tag(part, pc::Tag::Undef)}), span,
                {Code::OutOfRange, "substr outside of string: {} is out of range"}, {at});
  if (!is_string(text.kind.sort)) {
    writer_.check(has_tag(part, pc::Tag::Text), span,
                  {Code::NotSupported,
                   "not supported: several digits of a number as a string",
                   "take one digit at a time, or use `%` and `int`",
                   {},
                   guess_of_spelling()});
  }
  return unbox(part, {Sort::Text});
}

ExprPtr Strings::equal(const Value& left, const Value& right, Span span) {
  if (known_text(left) && known_text(right)) return ir::boolean(known_text(left) == known_text(right));
  if (left.kind.sort == Sort::Byte && right.kind.sort == Sort::Byte)
    return ir::apply(Op::Equal, {left.value, right.value});
  return ir::apply(Op::Equal, {apply(TextOp::Compare, {left, right}, span).value, whole(0)});
}

Value Strings::reference_name(const Value& value) {
  const auto named_if = [](const ExprPtr& test, std::string_view name, const ExprPtr& otherwise) {
    return ir::apply(Op::Select, {test ? test : ir::boolean(true), ref_name(name), otherwise});
  };
  ExprPtr name = ref_name("");
  switch (value.kind.sort) {
    case Sort::List:
    case Sort::Array: name = named_if(value.defined, "ARRAY", name); break;
    case Sort::Hash: name = named_if(value.defined, "HASH", name); break;
    case Sort::Code: name = named_if(value.defined, "CODE", name); break;
    case Sort::Any: {
      const ExprPtr boxed = writer_.hold(value.value);
      name = named_if(has_tag(boxed, pc::Tag::List), "ARRAY",
                      named_if(has_tag(boxed, pc::Tag::Hash), "HASH", name));
      break;
    }
    default: break;
  }
  return plain(Sort::Text, name);
}

Value Strings::apply(TextOp op, const std::vector<Value>& operands, Span span) {
  const Value& first = operands.front();
  const auto of_two = [&](Intrinsic intrinsic, const std::vector<ExprPtr>& more) {
    std::vector<ExprPtr> arguments{pool(), bytes_of(first, span), bytes_of(operands[1], span)};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return plain(Sort::Int, ir::call(intrinsic, std::move(arguments)));
  };
  switch (op) {
    case TextOp::Whole: {
      const Value text = is_integral(first.kind.sort) ? first : spelt(first, span);
      bytes_of(text, span);
      return without_booleans(text);
    }
    case TextOp::Length: return plain(Sort::Int, length(first, span));
    case TextOp::Ordinal:
      if (const std::optional<std::string_view> known = known_text(first)) {
        return plain(Sort::Int, whole(known->empty() ? 0 : static_cast<unsigned char>(known->front())));
      }
      return plain(Sort::Int, byte_at(first, whole(0), true, span).value);
    case TextOp::Character: {
      const Value number = arithmetic_.unless_nan(first, span, {Code::Arithmetic, "Cannot chr NaN"});
      const ExprPtr code = writer_.hold(arithmetic_.to_signed(number, span));
      writer_.check(
          ir::apply(Op::And, {ir::apply(Op::LessEqual, {whole(0), code}),
                              ir::apply(Op::LessEqual, {code, whole(UINT8_MAX)})}),
          span,
          {Code::NotSupported, "not supported: the character {}, which is no byte", "keep it as a number"},
          {code});
      // Typing goes on after a check that must fail.
      return plain(Sort::Byte, code->range.least > UINT8_MAX || code->range.greatest < 0 ? whole(0) : code);
    }
    case TextOp::Substring: return substring(operands, span);
    case TextOp::Equal: return plain(Sort::Bool, equal(first, operands[1], span));
    case TextOp::Compare: return of_two(Intrinsic::TextCompare, {});
    case TextOp::Count: return of_two(Intrinsic::TextCount, {});
    case TextOp::Reference: return reference_name(first);
    default:
      return of_two(Intrinsic::TextFind,
                    {arithmetic_.to_signed(operands[2], span), whole(op == TextOp::Find ? 1 : -1)});
  }
}

}  // namespace percuda::specialise
