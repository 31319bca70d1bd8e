// Strings' ways into and out of boxes, and on to numbers.

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/prelude/text.hpp"
#include "src/typing/strings.hpp"

namespace percuda::typing {

using ir::ExprPtr;
using ir::Intrinsic;
using ir::Op;
using ir::Primitive;

namespace {

ExprPtr compare_tag(Op op, const ExprPtr& boxed, pc::Tag tag) {
  return ir::apply(
      op, {ir::call(Intrinsic::TagOf, {boxed}), ir::integer(Primitive::I64, static_cast<pc::i64>(tag))});
}

}  // namespace

ExprPtr has_tag(const ExprPtr& boxed, pc::Tag tag) { return compare_tag(Op::Equal, boxed, tag); }
ExprPtr has_tag_below(const ExprPtr& boxed, pc::Tag tag) { return compare_tag(Op::Less, boxed, tag); }

ExprPtr Strings::box(const Value& value) {
  const Sort sort = value.kind.sort;
  if (sort == Sort::Nothing) return ir::call(Intrinsic::BoxUndef);
  if (sort == Sort::Any) return value.value;
  if (is_on_heap(sort)) return ir::call(Intrinsic::BoxList, {value.value});
  const auto box_truth = [&] {
    return ir::apply(Op::Select,
                     {value.value, ir::call(Intrinsic::BoxInteger, {ir::integer(Primitive::I128, 1)}),
                      ir::call(Intrinsic::BoxText, {ir::integer(Primitive::U64, pc::false_text)})});
  };
  const ExprPtr boxed = sort == Sort::Bool && keeps_false_ ? box_truth()
                        : sort == Sort::Array              ? ir::call(Intrinsic::BoxArray, {value.value})
                        : is_string(sort)                  ? ir::call(Intrinsic::BoxText, {as_text(value)})
                        : is_integral(sort)
                            ? ir::call(Intrinsic::BoxInteger, {ir::convert(Primitive::I128, value.value)})
                            : ir::call(Intrinsic::BoxFraction, {ir::convert(Primitive::F64, value.value)});
  return value.defined ? ir::apply(Op::Select, {value.defined, boxed, ir::call(Intrinsic::BoxUndef)}) : boxed;
}

ExprPtr Strings::box_as_text(const Value& value) {
  if (value.kind.sort != Sort::Bool) return box(value);
  return box(plain(Sort::Byte, ir::apply(Op::Select, {value.value, literal("1").value, literal("").value})));
}

// A grid kernel's arrays hold only numbers, so even boxes do not keep a false there.
void Strings::require_known_false(const Value& value, Span span) {
  if (!value.kind.may_be_false) return;
  if (!keeps_false_) throw NeedsFalse{};  // NOLINT(hicpp-exception-baseclass): it is no error.
  writer_.check(ir::call(Intrinsic::IsTrue, {pool(), box(value)}), span,
                {Code::NotSupported,
                 "not supported: {subject} as a string, since its array holds both false and 0 as 0",
                 "store `TEST ? 1 : 0`", quote(span, "this")});
}

void Strings::require_no_large_power(const Value& value, Span span) {
  if (!source_.has_large_power || (!is_integral(value.kind.sort) && value.kind.number == Sort::Nothing &&
                                   value.kind.sort != Sort::Fraction))
    return;
  const ExprPtr boxed = writer_.hold(box(value));
  const ExprPtr number = writer_.hold(ir::call(Intrinsic::UnboxFraction, {boxed}));
  const ExprPtr size = writer_.hold(ir::apply(Op::Absolute, {number}));
  ExprPtr is_power = ir::boolean(false);
  for (const double power : {0x1p50, 0x1p51, 0x1p52}) {
    is_power = ir::apply(
        Op::Or,
        {is_power, ir::apply(Op::Equal, {size, ir::constant(Primitive::F64, Number::fraction(power))})});
  }
  writer_.check(
      ir::apply(Op::Not, {ir::apply(Op::And, {has_tag_below(boxed, pc::Tag::Text), is_power})}), span,
      {Code::NotSupported, "not supported: {} as text, which perl may or may not write with an exponent",
       "write the constant with `<<`, as in `1 << 50`"},
      {number});
}

// From 1e15, perl prints all the digits of an integer but only 15 of a double.
ExprPtr Strings::box_to_print(const Value& value, Span span) {
  require_known_false(value, span);
  require_no_large_power(value, span);
  if (has_only_whole_numbers(value.kind)) return box_as_text(value);
  ExprPtr boxed = writer_.hold(box(value));
  const ExprPtr number = writer_.hold(ir::call(Intrinsic::UnboxFraction, {boxed}));
  const ExprPtr size = writer_.hold(ir::apply(Op::Absolute, {number}));
  ExprPtr is_unsure = has_tag(boxed, pc::Tag::Fraction);
  for (const ExprPtr& test :
       {ir::apply(Op::LessEqual, {ir::constant(Primitive::F64, Number::fraction(1e15)), size}),
        ir::apply(Op::Less, {size, ir::integer(Primitive::F64, exact_double_limit)}),
        ir::apply(Op::Equal, {ir::apply(Op::Truncate, {size}), size})}) {
    is_unsure = ir::apply(Op::And, {is_unsure, test});
  }
  writer_.check(
      ir::apply(Op::Not, {is_unsure}), span,
      {Code::NotSupported, "not supported: printing {}, which perl may or may not write with an exponent",
       "print `int` of it, or choose with `printf`: %.0f or %g"},
      {number});
  return boxed;
}

Value Strings::unbox(const ExprPtr& boxed, const Kind& kind) {
  const ExprPtr held = writer_.hold(boxed);
  Value value{kind};
  if (kind.may_be_undef) value.defined = has_tag_below(held, pc::Tag::Undef);
  switch (kind.sort) {
    case Sort::Nothing: value.defined = ir::boolean(false); break;
    case Sort::Int: value.value = ir::call(Intrinsic::UnboxSigned, {held}); break;
    case Sort::Wide: value.value = ir::call(Intrinsic::UnboxInteger, {held}); break;
    case Sort::Fraction:
      value.value = ir::convert(arithmetic_.type_of(kind.sort), ir::call(Intrinsic::UnboxFraction, {held}));
      break;
    case Sort::Text: value.value = ir::call(Intrinsic::UnboxText, {held}); break;
    case Sort::Byte: {
      // Such a string lies at its byte's own place in the pool, or is all zeros.
      const ExprPtr text = ir::call(Intrinsic::UnboxSigned, {held});
      const ExprPtr zero = ir::integer(Primitive::I64, 0);
      const ExprPtr is_empty =
          ir::apply(Op::And, {has_tag(held, pc::Tag::Text), ir::apply(Op::Equal, {text, zero})});
      const ExprPtr byte =
          ir::with_range(ir::apply(Op::ShiftRight, {text, ir::integer(Primitive::I64, 32)}), {0, UINT8_MAX});
      value.value = ir::apply(Op::Select, {is_empty, literal("").value, byte});
      break;
    }
    case Sort::Any:
      value.value =
          value.defined ? ir::apply(Op::Select, {value.defined, held, ir::call(Intrinsic::BoxUndef)}) : held;
      break;
    default: value.value = ir::call(Intrinsic::UnboxList, {held});
  }
  return value;
}

ExprPtr Strings::truth(const Value& value) {
  if (const std::optional<std::string_view> known = known_text(value)) {
    return ir::boolean(!known->empty() && *known != "0");
  }
  return ir::call(Intrinsic::IsTrue, {pool(), box(value)});
}

Value Strings::as_number(const Value& value, Span span) {
  const std::optional<std::string_view> known = known_text(value);
  if (const std::optional<Number> number = known ? parse_number(*known) : std::nullopt) {
    return arithmetic_.constant(*number);
  }
  const Complaint not_numeric{
      Code::Type, "Argument \"{text}\" isn't numeric",
      "a string that is read as a number must be decimal, with at most 15 digits if it is no integer"};
  if (value.kind.sort == Sort::Byte && !value.defined) {
    const ExprPtr byte = writer_.hold(value.value);
    const ExprPtr zero = literal("0").value;
    writer_.check(ir::apply(Op::And, {ir::apply(Op::LessEqual, {zero, byte}),
                                      ir::apply(Op::LessEqual, {byte, literal("9").value})}),
                  span, not_numeric, {as_text(plain(Sort::Byte, byte))});
    return plain(Sort::Int, ir::apply(Op::Subtract, {byte, zero}));
  }

  ExprPtr boxed = writer_.hold(box(value));
  Sort sort = std::max(value.kind.number, Sort::Int);
  if (!value.kind.lists.empty()) {
    writer_.check(
        ir::apply(Op::Not, {ir::call(Intrinsic::IsList, {ir::call(Intrinsic::UnboxList, {boxed})})}), span,
        {Code::Type, "wrong rank: {subject} is a reference where a number is needed", "add a subscript",
         quote(span, "this")});
  }
  if (value.kind.sort == Sort::Any && !value.kind.may_be_text) {
    if (value.kind.keeps_false) boxed = writer_.copy(ir::call(Intrinsic::NumberIn, {pool(), boxed}));
  } else {
    const ExprPtr text = ir::call(Intrinsic::UnboxText, {boxed});
    boxed = writer_.copy(ir::call(Intrinsic::NumberIn, {pool(), boxed}));
    writer_.check(has_tag_below(boxed, pc::Tag::Missing), span, not_numeric, {text});
    if (value.kind.sort != Sort::Byte) sort = std::max(sort, number_in_text_);
    if (sort == Sort::Int) {
      const Value wide =
          arithmetic_.apply({core::Operator::Signed}, {unbox(boxed, {Sort::Wide})}, false, span);
      return {{Sort::Int, value.kind.may_be_undef}, wide.value, value.defined};
    }
  }
  Value number = unbox(boxed, {sort});
  number.kind.may_be_undef = value.kind.may_be_undef;
  number.kind.is_whole = sort == Sort::Fraction && value.kind.is_whole && !value.kind.may_be_text;
  number.defined = value.defined;
  return number;
}

}  // namespace percuda::typing
