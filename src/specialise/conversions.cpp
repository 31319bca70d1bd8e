// Arithmetic's conversions between sorts, and into arrays.

#include <cmath>

#include "src/core/fold.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/specialise/arithmetic.hpp"
#include "src/specialise/strings.hpp"

namespace percuda::specialise {

using ir::ExprPtr;
using ir::Op;
using ir::Primitive;

namespace {

ExprPtr is_between(const ExprPtr& value, Op comparison, Number low, Number high) {
  const Primitive type = value->primitive();
  return ir::apply(Op::And, {ir::apply(comparison, {ir::constant(type, low), value}),
                             ir::apply(comparison, {value, ir::constant(type, high)})});
}

// Whether a fraction is below 2**53, where its whole part is surely perl's.
ExprPtr is_exact(const ExprPtr& fraction) {
  return ir::apply(Op::Less, {ir::apply(Op::Absolute, {fraction}),
                              ir::integer(fraction->primitive(), exact_double_limit)});
}

std::vector<ExprPtr> shown_by(const Complaint& complaint, const ExprPtr& value) {
  return complaint.message.find("{}") == std::string::npos ? std::vector<ExprPtr>{} : std::vector{value};
}

}  // namespace

Primitive Arithmetic::type_of(Sort sort) const {
  switch (sort) {
    case Sort::Bool: return Primitive::Bool;
    case Sort::Wide: return Primitive::I128;
    case Sort::Text: return Primitive::U64;
    case Sort::Whole:
    case Sort::Fraction: return fraction_;
    default: return Primitive::I64;
  }
}

Value Arithmetic::fraction(const ExprPtr& value) const {
  const Value number = plain(Sort::Fraction, ir::convert(fraction_, value));
  return widening_.boxes_fractions() ? plain(Sort::Number, boxed_number(number)) : number;
}

// A constant too big for 32 signed bits is the mark of hashing, whose products need all 64.
Value Arithmetic::constant(Number number) const {
  if (!number.is_integer() && widening_.boxes_fractions())
    return fraction(ir::constant(Primitive::F64, number));
  const Sort sort = !number.is_integer()              ? Sort::Fraction
                    : number.as_integer() > INT32_MAX ? Sort::Wide
                                                      : Sort::Int;
  Value known = plain(sort, ir::constant(type_of(sort), number));
  const double size = std::fabs(number.as_double());
  known.kind.is_whole = sort == Sort::Fraction && size == std::trunc(size) && size < 1e15;
  known.kind.stands_for_integers = sort == Sort::Fraction && size == std::trunc(size) && size < 0x1p53;
  if (sort == Sort::Fraction && size < 0x1p53) known.kind.provenance = Provenance::Data;
  return known;
}

ExprPtr Arithmetic::widen(const Value& number, Sort sort, Span span) {
  if (sort == Sort::Number) {
    guards_.on_escape(number.kind, boxed_number(number), span);
    return boxed_number(number);
  }
  if (number.kind.sort == Sort::Nothing) return ir::integer(type_of(sort), 0);
  if (sort == Sort::Fraction && is_integral(number.kind.sort) && guards_.are_on()) {
    const ExprPtr integer = writer_.hold(number.value);
    guards_.on_conversion(integer, span);
    return ir::convert(fraction_, integer);
  }
  return ir::convert(type_of(sort), is_integral(sort) ? to_integer(number, span).value : number.value);
}

ExprPtr Arithmetic::truth(const Value& number) const {
  if (number.kind.sort == Sort::Bool) return number.value;
  if (number.kind.sort == Sort::Number)
    return ir::apply(Op::NotEqual, {ir::call(ir::Intrinsic::UnboxFraction, {number.value}),
                                    ir::integer(Primitive::F64, 0)});
  if (const auto* known = number.value->as<ir::Constant>()) return ir::boolean(known->value.is_true());
  return ir::apply(Op::NotEqual, {number.value, ir::integer(type_of(number.kind.sort), 0)});
}

ExprPtr Arithmetic::to_fraction(const Value& number) const {
  return ir::convert(fraction_, number.kind.sort == Sort::Number
                                    ? ir::call(ir::Intrinsic::UnboxFraction, {number.value})
                                    : number.value);
}

ExprPtr Arithmetic::past(const ExprPtr& last, Span span) {
  const std::vector<ExprPtr> operands{fast_ ? last : writer_.hold(last), ir::integer(Primitive::I64, 1)};
  if (fast_) return ir::apply(Op::WrapAdd, operands);
  writer_.check(ir::apply(Op::AddFits, operands), span, {Code::Overflow, "integer overflow in {} + {}"},
                operands);
  return ir::apply(Op::Add, operands);
}

Value Arithmetic::to_integer(const Value& number, Span span) {
  if (is_integral(number.kind.sort)) return number;
  if (number.kind.sort == Sort::Number)
    return plain(Sort::Wide, ir::call(ir::Intrinsic::Saturated, {number.value}));
  // A constant is the very double that perl has, however large.
  const auto* known = number.value->as<ir::Constant>();
  if (const auto whole = known ? core::truncated(known->value) : std::nullopt) {
    return constant(Number::integer(*whole));
  }
  if (fast_) return plain(Sort::Int, ir::convert(Primitive::I64, number.value));

  const ExprPtr value = writer_.hold(number.value);
  writer_.check(
      is_exact(value), span,
      {Code::Overflow,
       "overflow: {} does not fit an exact integer, as it may hold a fraction and is not below 2**53",
       "keep `/`, `**` and fractions out of the way to it, or reduce it first",
       {},
       Guess::DoubleIsExact},
      {value});
  return plain(Sort::Int,
               ir::with_range(ir::convert(Primitive::I64, value), ir::exact_integers(Primitive::F64)));
}

Value Arithmetic::as_signed(const Value& number, Span span, const Complaint& too_large) {
  if (number.kind.sort != Sort::Wide) return number;
  const ExprPtr value = writer_.hold(number.value);
  writer_.check(is_within(value, ir::range_of(Primitive::I64)), span, too_large, shown_by(too_large, value));
  return plain(Sort::Int, ir::convert(Primitive::I64, value));
}

Complaint Arithmetic::past_signed(Guess guess) {
  return {Code::Overflow, "overflow: {} is past the signed 64-bit integers", {}, {}, guess};
}

ExprPtr Arithmetic::to_signed(const Value& number, Span span, const Complaint& too_large) {
  if (number.kind.sort != Sort::Number)
    return ir::convert(Primitive::I64, as_signed(to_integer(number, span), span, too_large).value);
  const ExprPtr boxed = writer_.hold(number.value);
  const ExprPtr least = ir::constant(Primitive::F64, Number::fraction(-0x1p63));
  writer_.check(
      ir::apply(Op::Not, {ir::apply(Op::Less, {ir::call(ir::Intrinsic::UnboxFraction, {boxed}), least})}),
      span, too_large, shown_by(too_large, boxed));
  return to_signed(to_integer(plain(Sort::Number, boxed), span), span, too_large);
}

// Only a box can hold one here: a double that is NaN fails the guard of `to_integer`.
Value Arithmetic::unless_nan(const Value& number, Span span, const Complaint& complaint) {
  if (number.kind.sort != Sort::Number) return number;
  const ExprPtr boxed = writer_.hold(number.value);
  const ExprPtr fraction = ir::call(ir::Intrinsic::UnboxFraction, {boxed});
  writer_.check(ir::apply(Op::Equal, {fraction, fraction}), span, complaint);
  return plain(Sort::Number, boxed);
}

ExprPtr Arithmetic::to_range_end(const Value& number, bool refuses_nan, Span span) {
  const Complaint outside{Code::OutOfRange, "Range iterator outside integer range"};
  return to_signed(refuses_nan ? unless_nan(number, span, outside) : number, span, outside);
}

ExprPtr Arithmetic::to_index(const Value& number, Span span) {
  if (number.kind.sort == Sort::Number) return to_index(to_integer(number, span), span);
  if (number.kind.sort == Sort::Bool || number.kind.sort == Sort::Int) return to_signed(number, span);
  const ExprPtr value = writer_.hold(number.value);
  const bool is_wide = number.kind.sort == Sort::Wide;
  if (is_wide || !fast_) {
    writer_.check(is_wide ? is_within(value, ir::range_of(Primitive::I64)) : is_exact(value), span,
                  {Code::OutOfRange,
                   "index {} is out of range for any array",
                   {},
                   {},
                   is_wide ? Guess::None : Guess::DoubleIsExact},
                  {value});
  }
  return ir::convert(Primitive::I64, value);
}

// The 64 bits that a bit operator sees. Perl gives a mask such as `2**64 - 1`, which is a double, all of
// them.
ExprPtr Arithmetic::to_word(const Value& number, bool is_signed, Span span) {
  const auto* known = number.value->as<ir::Constant>();
  const bool is_past_all = known && known->value.as_double() >= 0x1p64 && !known->value.is_integer();
  const Value whole = is_past_all ? constant(Number::integer(greatest_integer)) : to_integer(number, span);
  return ir::convert(is_signed ? Primitive::I64 : Primitive::U64, whole.value);
}

ExprPtr Arithmetic::shift_count(const Value& number, Span span) {
  const Value whole = to_integer(number, span);
  if (whole.kind.sort != Sort::Wide) return to_signed(whole, span);
  const ExprPtr count = writer_.hold(whole.value);
  const ExprPtr most = ir::integer(Primitive::I128, 64);
  return ir::convert(Primitive::I64,
                     ir::apply(Op::Select, {ir::apply(Op::Less, {count, most}), count, most}));
}

ExprPtr Arithmetic::boxed_to_storage(const Value& number, Storage storage, Span span) {
  const StorageInfo& limits = info(storage);
  if (!limits.is_integer) return to_storage(plain(Sort::Fraction, to_fraction(number)), storage, span);
  const ExprPtr boxed = writer_.hold(number.value);
  const ExprPtr whole = writer_.copy(ir::call(ir::Intrinsic::Saturated, {boxed}));
  const ExprPtr size = ir::call(ir::Intrinsic::UnboxFraction, {boxed});
  const auto limit = [](double value) { return ir::constant(Primitive::F64, Number::fraction(value)); };
  const ExprPtr is_unclamped =
      ir::apply(Op::Or, {has_tag_below(boxed, pc::Tag::Fraction),
                         ir::apply(Op::And, {ir::apply(Op::LessEqual, {limit(-0x1p63), size}),
                                             ir::apply(Op::Less, {size, limit(0x1p64)})})});
  const std::string message = does_not_fit_message(storage, "{}");
  writer_.check(ir::apply(Op::And, {is_unclamped, is_within(whole, {limits.least, limits.greatest})}), span,
                {Code::DoesNotFit, message}, {boxed});
  return ir::convert(ir::loaded_type(storage), whole);
}

ExprPtr Arithmetic::to_storage(const Value& number, Storage storage, Span span) {
  if (number.kind.sort == Sort::Number) return boxed_to_storage(number, storage, span);
  const StorageInfo& limits = info(storage);
  const Primitive type = ir::loaded_type(storage);
  if (!limits.is_integer) {
    const ExprPtr fraction = ir::convert(storage == Storage::F64 ? Primitive::F64 : fraction_, number.value);
    return storage == Storage::F16 ? fraction : ir::convert(type, fraction);
  }
  if (fast_) {
    return ir::convert(type, is_integral(number.kind.sort) || type == Primitive::I32
                                 ? number.value
                                 : to_signed(number, span));
  }

  // The ends of a narrow type are exact in a double, so a fraction is tested before it is converted.
  const bool tests_fraction = !is_integral(number.kind.sort) && limits.bytes <= 4;
  const ExprPtr value = writer_.hold(tests_fraction ? number.value : to_integer(number, span).value);
  const std::string message = does_not_fit_message(storage, "{}");
  const ExprPtr fits =
      tests_fraction ? is_between(limits.bytes < 4 ? value : ir::convert(Primitive::F64, value), Op::Less,
                                  Number::integer(limits.least - 1), Number::integer(limits.greatest + 1))
                     : is_within(value, {limits.least, limits.greatest});
  writer_.check(fits, span, {Code::DoesNotFit, message}, {value});
  return ir::convert(type, value);
}

ExprPtr Arithmetic::to_lossless_storage(const Value& number, Storage storage, Span span) {
  if (number.kind.sort == Sort::Nothing) return ir::integer(ir::loaded_type(storage), 0);
  if (storage == Storage::I64)
    return to_signed(as_signed(number, span, past_signed(Guess::IntegerFits)), span);
  const bool may_round = storage == Storage::F64 && is_integral(number.kind.sort) && !fast_ &&
                         !number.value->range.within({1 - full_print_limit, full_print_limit - 1});
  if (!may_round) return ir::convert(ir::loaded_type(storage), number.value);

  const ExprPtr value = writer_.hold(number.value);
  if (guards_.are_on()) {
    guards_.on_conversion(value, span);
  } else {
    writer_.check(is_within(value, ir::exact_integers(Primitive::F64)), span,
                  {Code::Overflow,
                   "overflow: {} is past 2**53, and this array holds fractions too",
                   "keep large integers in an array of their own",
                   {},
                   Guess::DoubleIsExact},
                  {value});
  }
  return ir::convert(Primitive::F64, value);
}

}  // namespace percuda::specialise
