#include "src/specialise/guards.hpp"

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/specialise/strings.hpp"

namespace percuda::specialise {

using ir::ExprPtr;
using ir::Op;
using ir::Primitive;

namespace {

ExprPtr either_holds(const ExprPtr& one, const ExprPtr& other) { return ir::apply(Op::Or, {one, other}); }

ExprPtr size_is_below(const ExprPtr& fraction, double limit) {
  return ir::apply(
      Op::Less, {ir::apply(Op::Absolute, {fraction}), ir::constant(Primitive::F64, Number::fraction(limit))});
}

// True for NaN too.
ExprPtr is_past_integers(const ExprPtr& fraction) {
  return ir::apply(Op::Not,
                   {ir::apply(Op::LessEqual, {ir::apply(Op::Absolute, {fraction}),
                                              ir::constant(Primitive::F64, Number::fraction(0x1p64))})});
}

bool is_surely_whole(const Value& number) {
  return has_only_whole_numbers(number.kind) && !number.value->as<ir::Constant>();
}

}  // namespace

void RoundingGuards::require(const ExprPtr& condition, Span span, Guess guess) {
  if (!are_on_) return;
  writer_.check(condition, span,
                {.code = Code::Overflow,
                 .message = "overflow: perl may hold this as an integer, which a double rounds",
                 .guess = guess});
}

void RoundingGuards::on_conversion(const ExprPtr& integer, Span span) {
  require(is_within(integer, {1 - full_print_limit, full_print_limit - 1}), span);
}

// Serial code tests every such result: see analysis/rounding.hpp. These tests go into parallel loops too.
// What an inner loop carries round is seldom whole, so the deeper the code, the surer it must be of an
// integer.
bool RoundingGuards::watch(const Value& left, const Value& right) const {
  if (!are_on_) return false;
  if (loop_depth_ == 0)
    return std::min(provenance_of(left.kind), provenance_of(right.kind)) > Provenance::Doubles;
  return may_be_integer(left.kind) && may_be_integer(right.kind) &&
         ((loop_depth_ == 1 && !is_grid_) || is_surely_whole(left) || is_surely_whole(right) ||
          (comes_of_integers(left.kind) && comes_of_integers(right.kind)));
}

void RoundingGuards::on_result(const ExprPtr& result, Span span) {
  require(either_holds(size_is_below(result, 0x1p53), is_past_integers(result)), span);
}

void RoundingGuards::on_product(const ExprPtr& total, Span span) {
  require(ir::apply(Op::NotEqual, {total, ir::integer(total->primitive(), -1)}), span, Guess::IntegerFits);
}

void RoundingGuards::on_ratio(const ExprPtr& dividend, const ExprPtr& ratio, Span span) {
  require(either_holds(is_within(dividend, ir::exact_integers(Primitive::F64)), size_is_below(ratio, 0x1p53)),
          span, Guess::IntegerFits);
}

// Perl gives a double if the base is a power of two, or has too many bits to be sure that the result fits.
void RoundingGuards::on_integer_power(const ExprPtr& base, int factors, Span span) {
  if (!are_on_ || factors == 1) return;
  const auto word = [](Int128 value) { return ir::integer(Primitive::U64, value); };
  const Int128 small = Int128{1} << 49 / factors;
  const ExprPtr zero = ir::integer(base->primitive(), 0);
  const ExprPtr size =
      ir::convert(Primitive::U64, ir::apply(Op::Select, {ir::apply(Op::Less, {base, zero}),
                                                         ir::apply(Op::Subtract, {zero, base}), base}));
  const ExprPtr other_bits = ir::apply(Op::BitAnd, {size, ir::apply(Op::Subtract, {size, word(1)})});
  const ExprPtr is_multiplied_out =
      ir::apply(Op::And, {ir::apply(Op::Less, {size, word(Int128{1} << 64 / factors)}),
                          ir::apply(Op::NotEqual, {other_bits, word(0)})});
  require(either_holds(is_within(base, {-small, small}), is_multiplied_out), span, Guess::IntegerFits);
}

void RoundingGuards::on_escape(const Kind& kind, const ExprPtr& boxed, Span span) {
  if (!may_hide_integer(kind)) return;
  const ExprPtr hides =
      ir::call(ir::Intrinsic::MayHideInteger, {ir::call(ir::Intrinsic::UnboxFraction, {boxed})});
  require(ir::apply(Op::Not, {ir::apply(Op::And, {has_tag(boxed, pc::Tag::Fraction), hides})}), span);
}

void RoundingGuards::on_sign(const ExprPtr& fraction, Span span) {
  if (fraction->as<ir::Constant>()) return;
  const ExprPtr zero = ir::integer(Primitive::F64, 0);
  const ExprPtr inverse = ir::apply(Op::Divide, {ir::integer(Primitive::F64, 1), fraction});
  require(either_holds(ir::apply(Op::NotEqual, {fraction, zero}), ir::apply(Op::Less, {zero, inverse})),
          span);
}

}  // namespace percuda::specialise
