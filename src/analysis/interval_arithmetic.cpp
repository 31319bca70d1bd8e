#include "src/analysis/interval_arithmetic.hpp"

#include <algorithm>
#include <bit>

#include "src/ir/types.hpp"
#include "src/prelude/numbers.hpp"

namespace percuda::ir {
namespace {

Int128 largest_magnitude(Range range) { return std::max(-range.least, range.greatest); }

template <class Function>
Range over_corners(Range left, Range right, Function function) {
  const auto [least, greatest] =
      std::minmax({function(left.least, right.least), function(left.least, right.greatest),
                   function(left.greatest, right.least), function(left.greatest, right.greatest)});
  return {least, greatest};
}

Range truth_range(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

Range negation(Range truth) { return {1 - truth.greatest, 1 - truth.least}; }

Range equality(Range left, Range right) {
  return truth_range(left.is_single() && left == right, overlap(left, right).empty());
}

Range quotient_range(Range left, Range right) {
  Range all;
  for (const Range side : {overlap(right, {-saturation, -1}), overlap(right, {1, saturation})}) {
    if (!side.empty()) {
      all = hull(all, over_corners(left, side, [](Int128 top, Int128 bottom) { return top / bottom; }));
    }
  }
  return all;
}

Range remainder_range(Op op, Range left, Range right) {
  if (right == Range::just(0)) return {};
  if (left.is_single() && right.is_single()) {
    return Range::just(op == Op::Modulo ? pc::modulo(left.least, right.least)
                                        : pc::remainder(left.least, right.least));
  }
  const Int128 most = largest_magnitude(right) - 1;
  if (op == Op::Remainder || (left.least >= 0 && right.least >= 0)) {
    return overlap(hull(left, Range::just(0)), {-most, most});
  }
  return {std::min<Int128>(0, right.least + 1), std::max<Int128>(0, right.greatest - 1)};
}

Range bits_range(Op op, Range left, Range right, Range all) {
  if (left.is_single() && right.is_single()) {
    return Range::just(op == Op::BitAnd  ? left.least & right.least
                       : op == Op::BitOr ? left.least | right.least
                                         : left.least ^ right.least);
  }
  if (op == Op::BitAnd && (left.least >= 0 || right.least >= 0)) {
    return {0, std::min(left.least >= 0 ? left.greatest : saturation,
                        right.least >= 0 ? right.greatest : saturation)};
  }
  if (left.least < 0 || right.least < 0) return all;
  const auto width = std::bit_width(static_cast<std::uint64_t>(std::max(left.greatest, right.greatest)));
  return {op == Op::BitOr ? std::max(left.least, right.least) : 0, (Int128{1} << width) - 1};
}

Range shift_range(Op op, Range value, Range count, Range all) {
  if (count.least < 0) return all;
  count = {std::min<Int128>(count.least, 64), std::min<Int128>(count.greatest, 64)};
  return over_corners(value, count, [op](Int128 word, Int128 by) {
    return op == Op::ShiftRight ? word >> by : saturated_product(word, Int128{1} << by);
  });
}

Range from_end_range(Range index, Range length) {
  const Range negative = overlap(index, {-saturation, -1});
  return hull(overlap(index, {0, saturation}),
              negative.empty() ? Range{} : exact_range(Op::Add, negative, length));
}

Range test_range(Op op, Range left, Range right, Range all) {
  switch (op) {
    case Op::Less: return truth_range(left.greatest < right.least, left.least >= right.greatest);
    case Op::LessEqual: return truth_range(left.greatest <= right.least, left.least > right.greatest);
    case Op::Equal: return equality(left, right);
    case Op::NotEqual: return negation(equality(left, right));
    case Op::Not: return negation(left);
    case Op::And: return {left.least & right.least, left.greatest & right.greatest};
    case Op::Or: return {left.least | right.least, left.greatest | right.greatest};
    case Op::InBounds:
      return truth_range(left.within({-right.least, right.least - 1}),
                         overlap(left, {-right.greatest, right.greatest - 1}).empty());
    default: {
      const Range exact = exact_range(op, left, right);
      return truth_range(exact.within(all), overlap(exact, all).empty());
    }
  }
}

}  // namespace

Int128 saturated_product(Int128 left, Int128 right) {
  Int128 product = 0;
  if (__builtin_mul_overflow(left, right, &product)) {
    return (left < 0) == (right < 0) ? saturation : -saturation;
  }
  return std::clamp(product, -saturation, saturation);
}

Range exact_range(Op op, Range left, Range right) {
  switch (op) {
    case Op::Add:
    case Op::AddFits:
    case Op::WrapAdd: return {left.least + right.least, left.greatest + right.greatest};
    case Op::Subtract:
    case Op::SubtractFits:
    case Op::WrapSubtract: return {left.least - right.greatest, left.greatest - right.least};
    default: return over_corners(left, right, saturated_product);
  }
}

Range result_range(const Expr& operation, std::span<const Range> operands) {
  const Range all = operation.range;
  const Op op = std::get<Op>(operation.node);
  if (op == Op::Select) {
    return hull(operands[0].contains(1) ? operands[1] : Range{},
                operands[0].contains(0) ? operands[2] : Range{});
  }
  const Range left = operands.front();
  const Range right = operands.back();
  if (!is_discrete(operation.type) || left.empty() || right.empty()) return all;
  if (info(op).is_test) return test_range(op, left, right, range_of(operation.operands[0]->type));

  const Range full = range_of(operation.type);
  const auto unless_it_wraps = [&](Range exact) { return exact.within(full) ? exact : full; };
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return overlap(exact_range(op, left, right), full);
    case Op::WrapAdd:
    case Op::WrapSubtract:
    case Op::WrapMultiply: return unless_it_wraps(exact_range(op, left, right));
    case Op::Quotient: return unless_it_wraps(quotient_range(left, right));
    case Op::WholeRatio: {
      const Range exact = exact_integers(Primitive::F64);
      if (left.within(exact) && right.within(exact)) return quotient_range(left, right);
      // Rounding may take it a little past the true quotient.
      const Int128 most = largest_magnitude(left);
      return overlap({left.least >= 0 && right.least >= 0 ? 0 : -most, most}, full);
    }
    case Op::Remainder:
    case Op::Modulo: return remainder_range(op, left, right);
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor: return bits_range(op, left, right, full);
    case Op::ShiftLeft:
    case Op::ShiftRight: return unless_it_wraps(shift_range(op, left, right, full));
    case Op::Convert: return unless_it_wraps(left);
    case Op::FromEnd: return from_end_range(left, right);
    default: return all;
  }
}

}  // namespace percuda::ir
