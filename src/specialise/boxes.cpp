// Strings' ways into and out of boxes, and on to numbers.

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/prelude/text.hpp"
#include "src/specialise/strings.hpp"

namespace percuda::specialise {

using ir::ExprPtr;
using ir::Intrinsic;
using ir::Op;
using ir::Primitive;

namespace {

ExprPtr compare_tag(Op op, const ExprPtr& boxed, pc::Tag tag) {
  return ir::apply(
      op, {ir::call(Intrinsic::TagOf, {boxed}), ir::integer(Primitive::I64, static_cast<pc::i64>(tag))});
}

ExprPtr or_undef(const Value& value, const ExprPtr& boxed) {
  return value.defined ? ir::apply(Op::Select, {value.defined, boxed, ir::call(Intrinsic::BoxUndef)}) : boxed;
}

ExprPtr box_truth(const ExprPtr& truth) {
  return ir::call(Intrinsic::BoxText,
                  {ir::apply(Op::Select, {truth, ir::integer(Primitive::U64, pc::true_text),
                                          ir::integer(Primitive::U64, pc::false_text)})});
}

// Perl adds "1e3" as it adds 1000. To the double 1e3 it may add a larger double exactly.
ExprPtr integer_if_spelt_whole(const ExprPtr& given, const ExprPtr& number) {
  const ExprPtr size = ir::apply(Op::Absolute, {ir::call(Intrinsic::UnboxFraction, {number})});
  ExprPtr is_whole = has_tag(given, pc::Tag::Text);
  for (const ExprPtr& test : {ir::apply(Op::Less, {ir::integer(Primitive::F64, 0), size}),
                              ir::apply(Op::Less, {size, ir::integer(Primitive::F64, full_print_limit)}),
                              ir::apply(Op::Equal, {ir::apply(Op::Truncate, {size}), size})})
    is_whole = ir::apply(Op::And, {is_whole, test});
  return ir::apply(Op::Select, {is_whole, ir::call(Intrinsic::BoxedTruncate, {number}), number});
}

}  // namespace

ExprPtr has_tag(const ExprPtr& boxed, pc::Tag tag) { return compare_tag(Op::Equal, boxed, tag); }
ExprPtr has_tag_below(const ExprPtr& boxed, pc::Tag tag) { return compare_tag(Op::Less, boxed, tag); }

ExprPtr Strings::box(const Value& value) {
  const Sort sort = value.kind.sort;
  if (sort == Sort::Nothing) return ir::call(Intrinsic::BoxUndef);
  if (sort == Sort::Any) return value.value;
  if (is_on_heap(sort)) return ir::call(Intrinsic::BoxList, {value.value});
  const ExprPtr boxed = sort == Sort::Bool && keeps_false_ ? box_truth(value.value)
                        : sort == Sort::Array              ? ir::call(Intrinsic::BoxArray, {value.value})
                        : is_string(sort)                  ? ir::call(Intrinsic::BoxText, {as_text(value)})
                        : sort == Sort::Whole              ? boxed_number(plain(Sort::Fraction, value.value))
                                                           : boxed_number(value);
  return or_undef(value, boxed);
}

Value Strings::without_booleans(const Value& value) {
  if (value.kind.sort == Sort::Bool)
    return plain(Sort::Byte, ir::apply(Op::Select, {value.value, literal("1").value, literal("").value}));
  if (value.kind.sort != Sort::Any || !value.kind.keeps_false) return value;
  Value spelling = value;
  spelling.kind.may_be_text = true;
  for (const auto& [word, bytes] : {std::pair{pc::false_text, ""}, {pc::true_text, "1"}}) {
    const ExprPtr boxed = writer_.hold(spelling.value);
    const ExprPtr is_word =
        ir::apply(Op::Equal, {ir::call(Intrinsic::UnboxText, {boxed}), ir::integer(Primitive::U64, word)});
    spelling.value = ir::apply(Op::Select, {ir::apply(Op::And, {has_tag(boxed, pc::Tag::Text), is_word}),
                                            box(literal(bytes)), boxed});
  }
  return spelling;
}

ExprPtr Strings::box_as_text(const Value& value) { return box(without_booleans(value)); }

// A grid kernel's arrays hold only numbers, so even boxes do not keep a false there.
void Strings::require_known_false(const Value& value, Span span) {
  if (!value.kind.may_be_false) return;
  note_shown(value.kind);
  writer_.check(ir::call(Intrinsic::IsTrue, {pool(), box(value)}), span,
                {Code::NotSupported,
                 "not supported: {subject} as a string, since its array holds both false and 0 as 0",
                 "store `TEST ? 1 : 0`", quote(span, "this")});
}

// With no guard to tell, what has come of whole numbers is taken for an integer while a double is sure to
// hold it.
ExprPtr Strings::box_whole(const Value& value) {
  const bool is_taken = value.kind.is_whole && !arithmetic_.guards().are_on() &&
                        !(value.value && value.value->as<ir::Constant>());
  if (value.kind.sort != Sort::Whole && !is_taken) return box(value);
  const ExprPtr boxed = writer_.hold(box(value));
  ExprPtr is_integer = has_tag(boxed, pc::Tag::Fraction);
  if (value.kind.sort != Sort::Whole) {
    const ExprPtr size = ir::apply(Op::Absolute, {ir::call(Intrinsic::UnboxFraction, {boxed})});
    is_integer = ir::apply(
        Op::And, {is_integer, ir::apply(Op::Less, {size, ir::integer(Primitive::F64, exact_double_limit)})});
  }
  return ir::apply(Op::Select, {is_integer, ir::call(Intrinsic::BoxedTruncate, {boxed}), boxed});
}

ExprPtr Strings::box_to_return(const Value& value, Span span) {
  if (hands_back_false_) note_shown(value.kind);
  if (value.kind.sort == Sort::Bool && hands_back_false_) return or_undef(value, box_truth(value.value));
  if (!may_hide_integer(value.kind) && value.kind.sort != Sort::Whole) return box(value);
  arithmetic_.guards().on_escape(value.kind, writer_.hold(box(value)), span);
  return box_whole(value);
}

// From 1e15, perl prints all the digits of an integer but only 15 of a double.
ExprPtr Strings::box_to_print(const Value& value, Span span) {
  require_known_false(value, span);
  if (value.kind.sort == Sort::Bool) return box_as_text(value);
  const bool is_known = arithmetic_.widening().boxes_fractions() || value.kind.sort == Sort::Number ||
                        has_only_whole_numbers(value.kind) || value.value->as<ir::Constant>();
  if (may_hide_integer(value.kind))
    arithmetic_.guards().on_escape(value.kind, writer_.hold(box(value)), span);
  if (is_known) return box_whole(value);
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
  writer_.check(ir::apply(Op::Not, {is_unsure}), span,
                {Code::NotSupported,
                 "not supported: printing {}, which perl may or may not write with an exponent",
                 "print `int` of it, or choose with `printf`: %.0f or %g",
                 {},
                 Guess::DoubleIsExact},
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
    case Sort::Number:
      value.value = value.defined ? ir::apply(Op::Select, {value.defined, held, boxed_number({})}) : held;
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

ExprPtr Strings::is_padded(const ExprPtr& boxed) {
  const auto number = [](int value) { return ir::integer(Primitive::I64, value); };
  const ExprPtr last =
      writer_.hold(ir::apply(Op::Subtract, {ir::call(Intrinsic::TextLength, {pool(), boxed}), number(1)}));
  const auto byte = [&](const ExprPtr& at) { return ir::call(Intrinsic::TextByte, {pool(), boxed, at}); };
  const auto both = [](const ExprPtr& one, const ExprPtr& other) { return ir::apply(Op::And, {one, other}); };
  const ExprPtr are_digits = both(is_within(byte(number(1)), {'0', '9'}), is_within(byte(last), {'0', '9'}));
  return both(ir::apply(Op::Less, {number(0), last}),
              both(ir::apply(Op::Equal, {byte(number(0)), number('0')}), are_digits));
}

// The box holds a number that came of the `given` value, or undef.
Value Strings::number_in_box(const ExprPtr& boxed, Sort sort, const Value& given, Span span) {
  const bool has_text = given.kind.sort != Sort::Any || given.kind.may_be_text;
  if (has_text && arithmetic_.widening().boxes(span)) sort = Sort::Number;
  if (has_text && sort < Sort::Fraction) {
    const ExprPtr fits = sort == Sort::Wide ? ir::boolean(true)
                                            : is_within(ir::call(Intrinsic::UnboxInteger, {boxed}),
                                                        ir::range_of(Primitive::I64));
    writer_.check(
        ir::apply(Op::And, {ir::apply(Op::Not, {has_tag(boxed, pc::Tag::Fraction)}), fits}), span,
        {Code::Overflow, "overflow: {} is past the signed 64-bit integers", {}, {}, Guess::IntegerFits},
        {boxed});
  }
  Value number = unbox(boxed, {sort, sort == Sort::Number && given.defined});
  number.kind.may_be_undef = given.kind.may_be_undef;
  number.kind.is_whole = sort == Sort::Fraction && given.kind.is_whole && !has_text;
  number.kind.stands_for_integers = sort == Sort::Fraction && (given.kind.stands_for_integers || has_text);
  if (sort == Sort::Fraction) number.kind.provenance = given.kind.provenance;
  number.defined = given.defined;
  if (number.kind.stands_for_integers && arithmetic_.guards().are_on()) {
    writer_.unless(ir::apply(Op::Not, {has_tag_below(boxed, pc::Tag::Fraction)}), [&] {
      arithmetic_.guards().on_conversion(ir::call(Intrinsic::UnboxInteger, {boxed}), span);
    });
  }
  return number;
}

Value Strings::as_number(const Value& value, bool is_silent, Span span) {
  const std::optional<std::string_view> known = known_text(value);
  if (const std::optional<Number> number = known ? number_in_string(*known) : std::nullopt) {
    return arithmetic_.constant(*number);
  }
  const Complaint not_numeric{.code = Code::Type,
                              .message = "Argument \"{text}\" isn't numeric",
                              .guess = is_silent ? Guess::NeedsNoCoercion : Guess::None};
  const bool coerces = is_silent && arithmetic_.widening().coerces();
  if (value.kind.sort == Sort::Byte && !value.defined && !coerces) {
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
  } else if (coerces) {
    boxed = writer_.copy(ir::call(Intrinsic::LeadingNumberIn, {pool(), boxed}));
    sort = Sort::Number;
  } else {
    const ExprPtr given = boxed;
    boxed = writer_.copy(ir::call(Intrinsic::NumberIn, {pool(), given}));
    writer_.check(has_tag_below(boxed, pc::Tag::Missing), span, not_numeric,
                  {ir::call(Intrinsic::UnboxText, {given})});
    if (value.kind.sort != Sort::Byte) sort = std::max(sort, number_in_text_);
    if (sort == Sort::Number) boxed = writer_.copy(integer_if_spelt_whole(given, boxed));
  }
  return number_in_box(boxed, sort, value, span);
}

}  // namespace percuda::specialise
