#include "src/core/fold.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "src/prelude/numbers.hpp"

namespace percuda::core {
namespace {

using Folded = std::optional<Number>;

Number truth(bool value) { return Number::integer(value ? 1 : 0); }

// The value as an integer, if perl would compute with it as one.
std::optional<Int128> whole(Number number) {
  if (number.is_integer()) return number.as_integer();
  const double value = number.as_double();
  if (value != std::trunc(value) || !(std::fabs(value) < 0x1p53)) return std::nullopt;
  return static_cast<Int128>(value);
}

// The exact result where perl keeps one. `1.0 * 3` stays a fraction, as its author meant it to.
Number exact_or_rounded(Number left, Number right, std::optional<Int128> exact, double rounded) {
  if (!exact || *exact < least_integer || *exact > greatest_integer) return Number::fraction(rounded);
  const bool needs_integer = !is_exact_as_double(*exact);
  return needs_integer || (left.is_integer() && right.is_integer()) ? Number::integer(*exact)
                                                                    : Number::fraction(rounded);
}

std::optional<Int128> exact_result(Operator op, Int128 left, Int128 right) {
  switch (op) {
    case Operator::Add: return left + right;
    case Operator::Subtract: return left - right;
    case Operator::Multiply:
      return pc::multiply_fits(left, right) ? std::optional(left * right) : std::nullopt;
    case Operator::Divide: return left % right == 0 ? std::optional(left / right) : std::nullopt;
    default: return std::nullopt;
  }
}

Folded fold_arithmetic(Operator op, Number left, Number right) {
  const double p = left.as_double();
  const double q = right.as_double();
  if (op == Operator::Divide && q == 0) return std::nullopt;
  const double rounded = op == Operator::Add        ? p + q
                         : op == Operator::Subtract ? p - q
                         : op == Operator::Multiply ? p * q
                                                    : p / q;
  const auto m = whole(left);
  const auto n = whole(right);
  return exact_or_rounded(left, right, m && n ? exact_result(op, *m, *n) : std::nullopt, rounded);
}

Folded fold_negation(Number number) {
  return fold_arithmetic(Operator::Subtract, Number::integer(0), number);
}

// Past 2**53 perl keeps only the powers that it multiplies out, and never one of two: `2**63 - 1` is 2**63.
Number fold_power(Number left, Number right) {
  const Number rounded = Number::fraction(pc::power(left.as_double(), right.as_double()));
  const auto base = whole(left);
  const auto exponent = whole(right);
  if (!base || !exponent || *exponent < 0) return rounded;
  std::optional<Int128> exact = whole(rounded);
  const pc::u64 size = pc::magnitude(*base);
  if (!std::has_single_bit(size) && *exponent <= 64 &&
      pc::power_is_exact(size, static_cast<int>(*exponent))) {
    exact = 1;
    for (int factor = 0; factor < *exponent; ++factor) *exact *= *base;
  }
  return exact_or_rounded(left, right, exact, rounded.as_double());
}

template <class Word>
Folded fold_bits(Operator op, Word left, Int128 right) {
  const auto count = static_cast<pc::i64>(right > 64 ? 64 : right);
  switch (op) {
    case Operator::ShiftLeft: return Number::integer(pc::shift_left(left, count));
    case Operator::ShiftRight: return Number::integer(pc::shift_right(left, count));
    case Operator::BitAnd: return Number::integer(left & static_cast<Word>(right));
    case Operator::BitOr: return Number::integer(left | static_cast<Word>(right));
    case Operator::BitXor: return Number::integer(left ^ static_cast<Word>(right));
    case Operator::Complement: return Number::integer(~left);
    default: return std::nullopt;
  }
}

template <class Value>
Folded fold_comparison(Operator op, Value left, Value right) {
  switch (op) {
    case Operator::Less: return truth(left < right);
    case Operator::LessEqual: return truth(left <= right);
    case Operator::Greater: return truth(left > right);
    case Operator::GreaterEqual: return truth(left >= right);
    case Operator::Equal: return truth(left == right);
    case Operator::NotEqual: return truth(left != right);
    default: return std::nullopt;
  }
}

Folded fold_under_use_integer(Operator op, pc::i64 left, pc::i64 right) {
  switch (op) {
    case Operator::Add: return Number::integer(pc::wrap_add(left, right));
    case Operator::Subtract: return Number::integer(pc::wrap_subtract(left, right));
    case Operator::Multiply: return Number::integer(pc::wrap_multiply(left, right));
    case Operator::Negate: return Number::integer(pc::wrap_subtract(0, left));
    case Operator::Divide: return right == 0 ? Folded{} : Number::integer(pc::quotient(left, right));
    case Operator::Modulo: return right == 0 ? Folded{} : Number::integer(pc::remainder(left, right));
    default: break;
  }
  const Folded bits = fold_bits(op, left, right);
  return bits ? bits : fold_comparison(op, left, right);
}

// A unary operator gets its operand as both.
Folded fold_operator(Apply apply, Number left, Number right) {
  const auto m = truncated(left);
  const auto n = truncated(right);
  if (apply.use_integer) {
    if (!m || !n) return std::nullopt;
    return fold_under_use_integer(apply.op, static_cast<pc::i64>(*m), static_cast<pc::i64>(*n));
  }
  switch (apply.op) {
    case Operator::Add:
    case Operator::Subtract:
    case Operator::Multiply:
    case Operator::Divide: return fold_arithmetic(apply.op, left, right);
    case Operator::Power: return fold_power(left, right);
    case Operator::Negate: return fold_negation(left);
    case Operator::Abs: return left.as_double() < 0 ? fold_negation(left) : left;
    case Operator::Modulo: return m && n && *n != 0 ? Number::integer(pc::modulo(*m, *n)) : Folded{};
    case Operator::Int: return m ? Number::integer(*m) : left;
    case Operator::ToInteger: return m && *m <= INT64_MAX ? Number::integer(*m) : Folded{};
    // Typing would take a larger constant for unsigned.
    case Operator::Signed: return !left.is_integer() || left.as_integer() <= INT32_MAX ? left : Folded{};
    case Operator::OrZero: return left;
    case Operator::Min: return right.as_double() < left.as_double() ? right : left;
    case Operator::Max: return right.as_double() < left.as_double() ? left : right;
    case Operator::Not: return truth(!left.is_true());
    case Operator::Defined: return truth(true);
    default: break;
  }
  if (const Folded bits = m && n ? fold_bits(apply.op, static_cast<pc::u64>(*m), *n) : Folded{}) return bits;
  if (left.is_integer() && right.is_integer()) {
    return fold_comparison(apply.op, left.as_integer(), right.as_integer());
  }
  return fold_comparison(apply.op, left.as_double(), right.as_double());
}

Folded fold_builtin(const Builtin& builtin, const std::vector<Number>& operands) {
  Builtin::Arguments arguments{};
  std::transform(operands.begin(), operands.end(), arguments.begin(), std::mem_fn(&Number::as_double));
  if ((builtin.domain == Domain::NotNegative && arguments[0] < 0) ||
      (builtin.domain == Domain::Positive && arguments[0] <= 0)) {
    return std::nullopt;
  }
  return Number::fraction(builtin.evaluate(arguments));
}

Folded fold(const Expr& expr) {
  std::vector<Number> operands;
  for (const ExprPtr& operand : expr.operands) {
    const Folded known = constant_number(*operand);
    if (!known) return std::nullopt;
    operands.push_back(*known);
  }
  if (const auto* apply = expr.as<Apply>()) return fold_operator(*apply, operands.front(), operands.back());
  if (const auto* call = expr.as<CallBuiltin>()) return fold_builtin(*call->builtin, operands);
  return std::nullopt;
}

// Whether a result of zero is perl's false.
bool may_give_false(const Expr& expr) {
  if (expr.is(Operator::OrZero)) return is_false(*expr.operands[0]);
  if (!expr.is(Operator::Min) && !expr.is(Operator::Max))
    return expr.as<Apply>() && gives_truth(expr.as<Apply>()->op);
  const bool falls =
      constant_number(*expr.operands[1])->as_double() < constant_number(*expr.operands[0])->as_double();
  return is_false(*expr.operands[falls == expr.is(Operator::Min) ? 1 : 0]);
}

}  // namespace

bool gives_truth(Operator op) {
  using enum Operator;
  return std::ranges::count(std::array{Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, Not, Defined},
                            op) > 0;
}

bool is_large_power(const Expr& base, const Expr& exponent) {
  const Folded left = constant_number(base);
  const Folded right = constant_number(exponent);
  if (!left || !right) return false;
  const Number power = fold_power(*left, *right);
  return power.is_integer() && std::fabs(power.as_double()) >= 1e15 &&
         std::has_single_bit(pc::magnitude(power.as_integer()));
}

std::optional<Int128> truncated(Number number) {
  if (number.is_integer()) return number.as_integer();
  const double value = number.as_double();
  return value >= -0x1p63 && value < 0x1p64 ? std::optional(static_cast<Int128>(value)) : std::nullopt;
}

ExprPtr make(Span span, decltype(Expr::node) node, std::vector<ExprPtr> operands) {
  Expr expr{span, std::move(node), std::move(operands)};
  const Folded first = expr.operands.empty() ? Folded{} : constant_number(*expr.operands.front());
  if (first) {
    if (expr.is(Form::Choice)) return expr.operands[first->is_true() ? 1 : 2];
    if (expr.is(Form::And)) return expr.operands[first->is_true() ? 1 : 0];
    if (expr.is(Form::Or)) return expr.operands[first->is_true() ? 0 : 1];
  }
  if (const Folded folded = fold(expr))
    expr = {span, Constant{folded, !folded->is_true() && may_give_false(expr)}};
  return std::make_shared<const Expr>(std::move(expr));
}

}  // namespace percuda::core
