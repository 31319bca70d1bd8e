#include "src/specialise/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "src/core/fold.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"

namespace percuda::specialise {

using core::Operator;
using ir::ExprPtr;
using ir::Op;
using ir::Primitive;

namespace {

struct RingOps {
  Op exact;
  Op fits;
  Op wrapping;
  std::string_view spelling;
};

RingOps ring_ops(Operator op) {
  if (op == Operator::Add) return {Op::Add, Op::AddFits, Op::WrapAdd, "{} + {}"};
  if (op == Operator::Subtract) {
    return {Op::Subtract, Op::SubtractFits, Op::WrapSubtract, "{} - {}"};
  }
  return {Op::Multiply, Op::MultiplyFits, Op::WrapMultiply, "{} * {}"};
}

Sort widest(const Value& left, const Value& right, Sort at_least) {
  return std::max({left.kind.sort, right.kind.sort, at_least});
}

bool are_integral(const Value& left, const Value& right) {
  return is_integral(left.kind.sort) && is_integral(right.kind.sort);
}

ExprPtr zero_like(const ExprPtr& value) { return ir::integer(value->primitive(), 0); }

// `2**52` is a double to perl, but joins an integer as one.
Value beside(const Value& number, const Value& other) {
  const auto* known = number.value->as<ir::Constant>();
  if (!known || number.kind.sort != Sort::Fraction || !is_integral(other.kind.sort)) return number;
  const double size = std::fabs(known->value.as_double());
  if (size != 0x1p50 && size != 0x1p51 && size != 0x1p52) return number;
  return plain(Sort::Wide, ir::integer(Primitive::I128, static_cast<Int128>(known->value.as_double())));
}

Provenance least_provenance_of(const std::vector<Value>& operands) {
  return std::min(provenance_of(operands.front().kind), provenance_of(operands.back().kind));
}

bool is_named(const Builtin& builtin, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, builtin.c_name) > 0;
}

}  // namespace

Value Arithmetic::apply(core::Apply apply, const std::vector<Value>& operands, bool may_be_unsigned,
                        Span span) {
  Value result = compute(apply, operands, may_be_unsigned, span);
  // `int` and the like give a number that suits them as it is, but never false.
  if (result.kind.sort == Sort::Bool && !core::gives_truth(apply.op))
    return plain(Sort::Int, widen(result, Sort::Int, span));
  result.kind.may_be_false = false;
  const bool is_fraction = result.kind.sort == Sort::Fraction;
  result.kind.is_whole = is_fraction && apply.op != Operator::Divide && apply.op != Operator::Power &&
                         std::ranges::all_of(operands, has_only_whole_numbers, &Value::kind);
  const auto is_exact = [](const Value& operand) { return may_be_integer(operand.kind); };
  const bool picks = apply.op == Operator::Min || apply.op == Operator::Max;
  result.kind.stands_for_integers =
      is_fraction && (picks ? operands[0].kind.stands_for_integers || operands[1].kind.stands_for_integers
                            : std::ranges::all_of(operands, is_exact));
  result.kind.is_quotient = is_fraction && std::ranges::all_of(operands, comes_of_integers, &Value::kind);
  result.kind.provenance = !is_fraction ? Provenance::Doubles
                           : picks      ? join(operands[0].kind, operands[1].kind).provenance
                                        : least_provenance_of(operands);
  return result;
}

Restore<Arithmetic::Stored> Arithmetic::storing(const core::Expr* value, Storage storage) {
  const bool is_last_step = value && value->as<core::Apply>() && !value->as<core::Apply>()->is_fold &&
                            !value->is(Operator::Power) &&
                            std::ranges::none_of(value->operands, [&](const core::ExprPtr& operand) {
                              return operand->span == value->span;
                            });
  return {stored_, is_last_step ? Stored({value->span, storage}) : std::nullopt};
}

bool Arithmetic::needs_boxes(core::Apply apply, const Value& left, const Value& right, Span span) const {
  if (apply.op == Operator::ToInteger) return false;
  if (left.kind.sort == Sort::Number || right.kind.sort == Sort::Number) return true;
  switch (apply.op) {
    case Operator::Divide:
    case Operator::Power: return widening_.boxes_fractions() || widening_.boxes(span);
    case Operator::Add:
    case Operator::Subtract:
    case Operator::Multiply:
    case Operator::Negate:
    case Operator::Abs:
    case Operator::Signed:
    case Operator::Modulo: return widest(left, right, Sort::Int) != Sort::Fraction && widening_.boxes(span);
    default: return false;
  }
}

Value Arithmetic::compute(core::Apply apply, const std::vector<Value>& operands, bool may_be_unsigned,
                          Span span) {
  const Value& left = operands.front();
  const Value& right = operands.back();
  switch (apply.op) {
    case Operator::ShiftLeft:
    case Operator::ShiftRight:
    case Operator::BitAnd:
    case Operator::BitOr:
    case Operator::BitXor:
    case Operator::Complement: return bits(apply, left, right, span);
    default: break;
  }
  if (apply.use_integer) return under_use_integer(apply.op, left, right, span);
  if (needs_boxes(apply, left, right, span)) {
    for (const Value& operand : operands) guards_.on_escape(operand.kind, boxed_number(operand), span);
    return boxed_.apply(apply, left, right, span);
  }
  if (apply.is_fold && apply.op == Operator::Multiply && left.kind.sort == Sort::Int &&
      right.kind.sort != Sort::Fraction)
    guards_.on_product(left.value, span);
  switch (apply.op) {
    case Operator::Add:
    case Operator::Subtract:
    case Operator::Multiply:
      return ring(apply.op, beside(left, right), beside(right, left), may_be_unsigned, span);
    case Operator::Divide: return divide(left, right, span);
    case Operator::Modulo: return modulo(left, right, span);
    case Operator::Power: return power(left, right, may_be_unsigned, span);
    case Operator::Negate: return negate(left, may_be_unsigned, span);
    case Operator::Abs: return absolute(left, span);
    case Operator::Int:
      return left.kind.sort == Sort::Fraction ? plain(Sort::Whole, ir::apply(Op::Truncate, {left.value}))
                                              : left;
    case Operator::Min:
    case Operator::Max: return extreme(apply.op, left, right, span);
    case Operator::Signed: return as_signed(left, span, past_signed(Guess::IntegerFits));
    case Operator::ToInteger:
      return plain(Sort::Int,
                   apply.works_on_text ? to_range_end(left, apply.refuses_nan, span) : to_signed(left, span));
    default: return compare(apply.op, left, right, span);
  }
}

Value Arithmetic::fraction_ring(Operator op, const Value& left, const Value& right, Span span) {
  std::vector<ExprPtr> operands{to_fraction(left), to_fraction(right)};
  if (guards_.watch(left, right)) {
    for (ExprPtr& operand : operands) operand = writer_.hold(operand);
    guards_.on_result(ir::apply(ring_ops(op).exact, operands), span);
  }
  return plain(Sort::Fraction, ir::apply(ring_ops(op).exact, operands));
}

Value Arithmetic::ring(Operator op, const Value& left, const Value& right, bool may_be_unsigned, Span span) {
  const RingOps ops = ring_ops(op);
  const Sort sort = widest(left, right, may_be_unsigned && !fast_ ? Sort::Wide : Sort::Int);
  if (sort == Sort::Fraction) return fraction_ring(op, left, right, span);
  std::vector<ExprPtr> operands{widen(left, sort, span), widen(right, sort, span)};
  if (fast_ && sort == Sort::Int) return plain(sort, ir::apply(ops.wrapping, operands));

  for (ExprPtr& operand : operands) operand = writer_.hold(operand);
  const bool is_stored = stored_ && stored_->first == span;
  const std::string message = is_stored ? does_not_fit_message(stored_->second, ops.spelling)
                                        : "integer overflow in " + std::string(ops.spelling);
  writer_.check(ir::apply(ops.fits, operands), span,
                {is_stored ? Code::DoesNotFit : Code::Overflow,
                 message,
                 is_stored ? "" : "start from 1.0 or 0.0 to compute in doubles, or `use integer` to wrap",
                 {},
                 Guess::IntegerFits},
                operands);
  return plain(sort, ir::apply(ops.exact, operands));
}

// An index may come of an integer's `%`, so that check stays even with `fast`.
ExprPtr Arithmetic::nonzero(const ExprPtr& divisor, bool is_modulus, Span span) {
  const auto* known = divisor->as<ir::Constant>();
  if (known && known->value.is_true()) return divisor;
  ExprPtr held = writer_.hold(divisor);
  writer_.check(ir::apply(Op::NotEqual, {held, zero_like(held)}), span,
                {Code::Arithmetic, is_modulus ? "Illegal modulus zero" : "Illegal division by zero"});
  return held;
}

Value Arithmetic::divide(const Value& left, const Value& right, Span span) {
  if (are_integral(left, right) && fraction_ == Primitive::F64 && !fast_) {
    const Sort sort = widest(left, right, Sort::Int);
    ExprPtr dividend = widen(left, sort, span);
    if (guards_.are_on()) dividend = writer_.hold(dividend);
    const ExprPtr ratio = ir::apply(Op::Ratio, {dividend, nonzero(widen(right, sort, span), false, span)});
    guards_.on_ratio(dividend, ratio, span);
    return plain(Sort::Fraction, ratio);
  }
  const ExprPtr divisor =
      fast_ ? right.value : nonzero(widen(right, std::max(right.kind.sort, Sort::Whole), span), false, span);
  return plain(Sort::Fraction, ir::apply(Op::Divide, {to_fraction(left), ir::convert(fraction_, divisor)}));
}

Value Arithmetic::whole_ratio(const Value& left, const Value& right, Span span) {
  if (widest(left, right, Sort::Int) == Sort::Number || widening_.boxes(span)) {
    const Value ratio = boxed_.apply({Operator::Divide}, left, right, span);
    return boxed_.apply({Operator::Int}, ratio, ratio, span);
  }
  if (!are_integral(left, right)) {
    return plain(Sort::Whole, ir::apply(Op::Truncate, {divide(left, right, span).value}));
  }
  const Sort sort = widest(left, right, Sort::Int);
  const ExprPtr top = writer_.hold(widen(left, Sort::Wide, span));
  const ExprPtr bottom = nonzero(widen(right, Sort::Wide, span), false, span);
  // Only a change of sign can leave the integers.
  const ExprPtr typed_top = ir::convert(type_of(sort), top);
  writer_.check(ir::apply(Op::Or, {ir::apply(Op::NotEqual, {bottom, ir::integer(Primitive::I128, -1)}),
                                   ir::apply(Op::SubtractFits, {zero_like(typed_top), typed_top})}),
                span, {Code::Overflow, "integer overflow in {} / -1", {}, {}, Guess::IntegerFits}, {top});
  return plain(sort, ir::convert(type_of(sort), ir::apply(Op::WholeRatio, {top, bottom})));
}

Value Arithmetic::modulo(const Value& left, const Value& right, Span span) {
  const Value divisor = to_integer(right, span);
  const Value dividend = to_integer(left, span);
  const Sort sort = widest(dividend, divisor, Sort::Int);
  const ExprPtr rest =
      ir::apply(Op::Modulo, {widen(dividend, sort, span), nonzero(widen(divisor, sort, span), true, span)});
  const Sort result = std::max(divisor.kind.sort, Sort::Int);

  return plain(result, ir::convert(type_of(result), rest));
}

// A small constant power is multiplied out where that is what perl does, or gives the same.
Value Arithmetic::power(const Value& base, const Value& exponent, bool may_be_unsigned, Span span) {
  const bool is_integer = is_integral(base.kind.sort) && is_integral(exponent.kind.sort);
  const int most_factors = base.kind.sort != Sort::Wide && (is_integer || fast_) ? 4 : 2;
  const auto* known = exponent.value->as<ir::Constant>();
  const bool has_perls_bits = is_plain_ && !fast_ && fraction_ == Primitive::F64;
  for (int factors = 1; known && factors <= most_factors && (is_integer || !has_perls_bits); ++factors) {
    if (known->value.as_double() != factors) continue;
    const Value factor = is_integer ? plain(base.kind.sort, writer_.hold(base.value))
                                    : plain(Sort::Fraction, writer_.hold(to_fraction(base)));
    Value product = factor;
    for (int done = 1; done < factors; ++done) {
      product = ring(Operator::Multiply, product, factor, may_be_unsigned && factors == 2, span);
    }
    if (is_integer)
      guards_.on_integer_power(widen(factor, std::max(factor.kind.sort, Sort::Int), span), factors, span);
    return product;
  }
  return fraction_power(base, exponent, span);
}

Value Arithmetic::fraction_power(const Value& base, const Value& exponent, Span span) {
  const auto is_constant = [](const Value& number, double wanted) {
    return number.value->as<ir::Constant>() && number.value->as<ir::Constant>()->value.as_double() == wanted;
  };
  const bool is_watched = guards_.watch(base, exponent) && !is_constant(base, 2);
  ExprPtr result;
  if (is_constant(exponent, 2)) {
    const ExprPtr factor = writer_.hold(to_fraction(base));
    result = ir::apply(Op::Square, {factor, factor});
  } else {
    // Of a huge exponent, the last bit gives the sign.
    result = ir::apply(Op::Power, {to_fraction(base), widen(exponent, Sort::Fraction, span)});
  }
  if (is_watched) guards_.on_result(result = writer_.hold(result), span);
  return plain(Sort::Fraction, result);
}

Value Arithmetic::negate(const Value& number, bool may_be_unsigned, Span span) {
  if (!is_integral(number.kind.sort)) return plain(number.kind.sort, ir::apply(Op::Negate, {number.value}));
  return ring(Operator::Subtract, constant(Number::integer(0)), number, may_be_unsigned, span);
}

Value Arithmetic::absolute(const Value& number, Span span) {
  if (!is_integral(number.kind.sort)) return plain(number.kind.sort, ir::apply(Op::Absolute, {number.value}));
  const Sort sort = std::max(number.kind.sort, Sort::Int);
  const ExprPtr value = writer_.hold(widen(number, sort, span));
  const ExprPtr negated = sort == Sort::Wide ? ir::apply(Op::Subtract, {zero_like(value), value})
                                             : negate(plain(sort, value), false, span).value;
  return plain(sort, ir::apply(Op::Select, {ir::apply(Op::Less, {value, zero_like(value)}), negated, value}));
}

Value Arithmetic::bits(core::Apply apply, const Value& left, const Value& right, Span span) {
  const ExprPtr word = to_word(left, apply.use_integer, span);
  const auto with_right = [&](Op op) {
    return ir::apply(op, {word, to_word(right, apply.use_integer, span)});
  };
  ExprPtr result;
  switch (apply.op) {
    case Operator::ShiftLeft: result = ir::apply(Op::ShiftLeft, {word, shift_count(right, span)}); break;
    case Operator::ShiftRight: result = ir::apply(Op::ShiftRight, {word, shift_count(right, span)}); break;
    case Operator::BitAnd: result = with_right(Op::BitAnd); break;
    case Operator::BitOr: result = with_right(Op::BitOr); break;
    case Operator::BitXor: result = with_right(Op::BitXor); break;
    default:
      result = ir::apply(Op::BitXor,
                         {word, ir::integer(word->primitive(), apply.use_integer ? -1 : greatest_integer)});
  }
  // Halving an index or taking a few bits is no hashing, and should not make a list's items wide.
  const bool is_narrowing = apply.op == Operator::ShiftRight
                                ? right.value->range.within({1, 63})
                                : apply.op == Operator::BitAnd && right.value->range.within({0, INT32_MAX});
  if (is_plain_ && is_narrowing && right.value->as<ir::Constant>() && is_integral(right.kind.sort) &&
      left.kind.sort != Sort::Wide) {
    return plain(Sort::Int, ir::convert(Primitive::I64, result));
  }
  return apply.use_integer ? plain(Sort::Int, result)
                           : plain(Sort::Wide, ir::convert(Primitive::I128, result));
}

Value Arithmetic::compare(Operator op, const Value& left, const Value& right, Span span) {
  const Sort sort = are_integral(left, right) ? widest(left, right, Sort::Int) : Sort::Fraction;
  ExprPtr one = sort == Sort::Fraction ? to_fraction(left) : widen(left, sort, span);
  ExprPtr other = sort == Sort::Fraction ? to_fraction(right) : widen(right, sort, span);
  switch (op) {
    case Operator::Less: return plain(Sort::Bool, ir::apply(Op::Less, {one, other}));
    case Operator::LessEqual: return plain(Sort::Bool, ir::apply(Op::LessEqual, {one, other}));
    case Operator::Greater: return plain(Sort::Bool, ir::apply(Op::Less, {other, one}));
    case Operator::GreaterEqual: return plain(Sort::Bool, ir::apply(Op::LessEqual, {other, one}));
    case Operator::Equal: return plain(Sort::Bool, ir::apply(Op::Equal, {one, other}));
    case Operator::NotEqual: return plain(Sort::Bool, ir::apply(Op::NotEqual, {one, other}));
    default: break;
  }
  one = writer_.hold(one);
  other = writer_.hold(other);
  const auto is_less = [](const ExprPtr& low, const ExprPtr& high) {
    return ir::convert(Primitive::I64, ir::apply(Op::Less, {low, high}));
  };
  Value order = plain(Sort::Int, ir::apply(Op::Subtract, {is_less(other, one), is_less(one, other)}));
  if (sort == Sort::Fraction) {
    order.kind.may_be_undef = true;
    order.defined =
        ir::apply(Op::And, {ir::apply(Op::Equal, {one, one}), ir::apply(Op::Equal, {other, other})});
  }
  return order;
}

// List::Util compares even integers as doubles, and `max` takes the later of two that have no order.
Value Arithmetic::extreme(Operator op, const Value& left, const Value& right, Span span) {
  const Sort sort = widest(left, right, Sort::Whole);
  const ExprPtr one = writer_.hold(widen(left, sort, span));
  const ExprPtr other = writer_.hold(widen(right, sort, span));
  const Primitive compared = is_integral(sort) ? Primitive::F64 : fraction_;
  if (is_plain_ && sort == Sort::Int) {
    return plain(
        sort, ir::call(op == Operator::Min ? ir::Intrinsic::Least : ir::Intrinsic::Greatest, {one, other}));
  }
  const ExprPtr falls = ir::apply(Op::Less, {ir::convert(compared, other), ir::convert(compared, one)});
  return plain(sort, op == Operator::Min ? ir::apply(Op::Select, {falls, other, one})
                                         : ir::apply(Op::Select, {falls, one, other}));
}

Value Arithmetic::under_use_integer(Operator op, const Value& left, const Value& right, Span span) {
  const ExprPtr one = to_word(left, true, span);
  if (op == Operator::Negate) return plain(Sort::Int, ir::apply(Op::WrapSubtract, {zero_like(one), one}));
  const ExprPtr other = to_word(right, true, span);
  switch (op) {
    case Operator::Add:
    case Operator::Subtract:
    case Operator::Multiply: return plain(Sort::Int, ir::apply(ring_ops(op).wrapping, {one, other}));
    case Operator::Divide:
      return plain(Sort::Int, ir::apply(Op::Quotient, {one, nonzero(other, false, span)}));
    case Operator::Modulo:
      return plain(Sort::Int, ir::apply(Op::Remainder, {one, nonzero(other, true, span)}));
    default: return compare(op, plain(Sort::Int, one), plain(Sort::Int, other), span);
  }
}

Value Arithmetic::call(const Builtin& builtin, const std::vector<Value>& operands, Span span) {
  std::vector<ExprPtr> arguments;
  arguments.reserve(operands.size());
  for (const Value& operand : operands) arguments.push_back(to_fraction(operand));
  for (std::size_t at = 0; guards_.are_on() && at < operands.size(); ++at) {
    const bool reads_sign = builtin.c_name == "atan2" || (builtin.c_name == "copysign" && at == 1);
    if (reads_sign && !is_integral(operands[at].kind.sort))
      guards_.on_sign(arguments[at] = writer_.hold(arguments[at]), span);
  }
  if (builtin.domain != Domain::Any && !fast_) {
    const ExprPtr argument = arguments[0] = writer_.hold(arguments[0]);
    const ExprPtr is_outside = ir::apply(builtin.domain == Domain::Positive ? Op::LessEqual : Op::Less,
                                         {argument, zero_like(argument)});
    writer_.check(ir::apply(Op::Not, {is_outside}), span,
                  {Code::Arithmetic, "Can't take {subject} of {}", "", std::string(builtin.name)},
                  {argument});
  }
  Value result = fraction(ir::make(span, fraction_, ir::CallBuiltin{&builtin}, std::move(arguments)));
  if (result.kind.sort == Sort::Fraction) result.kind.provenance = least_provenance_of(operands);
  if (is_plain_ && result.kind.sort == Sort::Fraction &&
      is_named(builtin, {"floor", "ceil", "round", "trunc", "rint", "nearbyint"}))
    result.kind.is_whole = result.kind.stands_for_integers = true;
  return result;
}

}  // namespace percuda::specialise
