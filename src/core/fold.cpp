#include "src/core/fold.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "src/prelude/numbers.hpp"
#include "src/prelude/tower.hpp"

namespace percuda::core {
namespace {

using Folded = std::optional<Number>;

Number truth(bool value) { return Number::integer(value ? 1 : 0); }

pc::Boxed in_box(Number number) {
  return number.is_integer() ? pc::box_integer(number.as_integer()) : pc::box_fraction(number.as_double());
}

// Perl's result, but for a small whole number, where nothing tells an integer from a double. That is an
// integer if both operands are: `6 / 3` may then be an index, and `1.0 * 3` stays a fraction, as its author
// meant it to.
Number fold_with(pc::Boxed (*operation)(pc::Boxed, pc::Boxed), Number left, Number right) {
  const pc::Boxed result = operation(in_box(left), in_box(right));
  const bool is_small = pc::counts_as_integer(result) && prints_in_full(pc::saturated(result));
  const bool is_integer =
      is_small ? left.is_integer() && right.is_integer() : result.tag != pc::Tag::Fraction;
  return is_integer ? Number::integer(pc::saturated(result)) : Number::fraction(pc::unbox_fraction(result));
}

Number fold_sign(pc::Boxed (*operation)(pc::Boxed), Number number) {
  const pc::Boxed result = operation(in_box(number));
  const bool is_integer =
      result.tag != pc::Tag::Fraction && (number.is_integer() || !prints_in_full(pc::saturated(result)));
  return is_integer ? Number::integer(pc::saturated(result)) : Number::fraction(pc::unbox_fraction(result));
}

template <class Word>
Folded fold_bits(Operator op, Word left, Int128 right) {
  const auto count = static_cast<pc::i64>(std::min<Int128>(right, 64));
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

Folded fold_under_use_integer(Operator op, std::optional<Int128> one, std::optional<Int128> other) {
  const bool shifts = op == Operator::ShiftLeft || op == Operator::ShiftRight;
  if (!one || !other || (shifts && *other > INT64_MAX)) return std::nullopt;
  const auto left = static_cast<pc::i64>(*one);
  const auto right = static_cast<pc::i64>(*other);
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

Folded fold_modulo(std::optional<Int128> left, std::optional<Int128> right) {
  if (!left || !right || *right == 0) return std::nullopt;
  const Int128 rest = pc::modulo(*left, *right);
  return pc::is_perl_integer(rest) ? Number::integer(rest) : Folded{};
}

// A unary operator gets its operand as both.
Folded fold_operator(Apply apply, Number left, Number right) {
  const auto m = truncated(left);
  const auto n = truncated(right);
  if (apply.use_integer) return fold_under_use_integer(apply.op, m, n);
  switch (apply.op) {
    case Operator::Add: return fold_with(apply.is_fold ? pc::boxed_sum : pc::boxed_add, left, right);
    case Operator::Subtract: return fold_with(pc::boxed_subtract, left, right);
    case Operator::Multiply:
      return fold_with(apply.is_fold ? pc::boxed_product : pc::boxed_multiply, left, right);
    case Operator::Divide: return right.is_true() ? fold_with(pc::boxed_divide, left, right) : Folded{};
    case Operator::Power: return fold_with(pc::boxed_power, left, right);
    case Operator::Negate: return fold_sign(pc::boxed_negate, left);
    case Operator::Abs: return fold_sign(pc::boxed_absolute, left);
    case Operator::Modulo: return fold_modulo(m, n);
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

bool gives_boolean(const Expr& expr) {
  if (expr.is(Operator::OrZero)) return is_boolean(*expr.operands[0]);
  if (!expr.is(Operator::Min) && !expr.is(Operator::Max))
    return expr.as<Apply>() && gives_truth(expr.as<Apply>()->op);
  const bool falls =
      constant_number(*expr.operands[1])->as_double() < constant_number(*expr.operands[0])->as_double();
  return is_boolean(*expr.operands[falls == expr.is(Operator::Min) ? 1 : 0]);
}

}  // namespace

bool gives_truth(Operator op) {
  using enum Operator;
  return std::ranges::count(std::array{Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, Not, Defined},
                            op) > 0;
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
  if (const Folded folded = fold(expr)) expr = {span, Constant{folded, gives_boolean(expr)}};
  return std::make_shared<const Expr>(std::move(expr));
}

}  // namespace percuda::core
