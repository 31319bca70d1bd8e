#include <gtest/gtest.h>

#include <optional>

#include "src/analysis/bounds.hpp"
#include "src/analysis/interval_arithmetic.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/prelude/numbers.hpp"

namespace percuda::tests {
namespace {

using ir::Op;
using ir::Primitive;
using ir::Range;

// What running the operation gives; nothing where a check before it would have failed.
template <class Word>
std::optional<Int128> computed(Op op, Word left, Word right) {
  const auto if_fits = [](bool fits, auto result) {
    return fits ? std::optional<Int128>(result()) : std::nullopt;
  };
  switch (op) {
    case Op::Add: return if_fits(pc::add_fits(left, right), [&] { return left + right; });
    case Op::Subtract: return if_fits(pc::subtract_fits(left, right), [&] { return left - right; });
    case Op::Multiply: return if_fits(pc::multiply_fits(left, right), [&] { return left * right; });
    case Op::AddFits: return pc::add_fits(left, right);
    case Op::SubtractFits: return pc::subtract_fits(left, right);
    case Op::MultiplyFits: return pc::multiply_fits(left, right);
    case Op::WrapAdd: return pc::wrap_add(left, right);
    case Op::WrapSubtract: return pc::wrap_subtract(left, right);
    case Op::WrapMultiply: return pc::wrap_multiply(left, right);
    case Op::Quotient: return if_fits(right != 0, [&] { return pc::quotient(left, right); });
    case Op::Remainder: return if_fits(right != 0, [&] { return pc::remainder(left, right); });
    case Op::Modulo: return if_fits(right != 0, [&] { return pc::modulo(left, right); });
    case Op::WholeRatio:
      return if_fits(right != 0 && pc::is_perl_integer(pc::whole_ratio(left, right)),
                     [&] { return pc::whole_ratio(left, right); });
    case Op::BitAnd: return left & right;
    case Op::BitOr: return left | right;
    case Op::BitXor: return left ^ right;
    case Op::ShiftLeft: return pc::shift_left(left, right);
    case Op::ShiftRight: return pc::shift_right(left, right);
    case Op::Less: return left < right;
    case Op::LessEqual: return left <= right;
    case Op::Equal: return left == right;
    case Op::NotEqual: return left != right;
    case Op::InBounds: return pc::in_bounds(left, right);
    default: return pc::from_end(left, right);
  }
}

// Small values, and those at the ends of each type.
std::vector<Int128> awkward_values(Range allowed) {
  std::vector<Int128> values;
  for (const Int128 value : std::initializer_list<Int128>{
           INT64_MIN, -exact_double_limit - 1, INT32_MIN, -5, -2, -1, 0, 1, 2, 3, 63, 64, UINT32_MAX,
           exact_double_limit + 3, INT64_MAX, greatest_integer}) {
    if (allowed.contains(value)) values.push_back(value);
  }
  return values;
}

// Each run of up to four neighbouring values, and all of them.
std::vector<std::span<const Int128>> stretches_of(std::span<const Int128> values) {
  std::vector<std::span<const Int128>> stretches{values};
  for (std::size_t length = 1; length <= 4; ++length) {
    for (std::size_t first = 0; first + length <= values.size(); ++first) {
      stretches.push_back(values.subspan(first, length));
    }
  }
  return stretches;
}

template <class Word>
Range brute_force(Op op, std::span<const Int128> lefts, std::span<const Int128> rights) {
  Range seen;
  for (const Int128 left : lefts) {
    for (const Int128 right : rights) {
      if (const auto result = computed<Word>(op, left, right)) seen = hull(seen, Range::just(*result));
    }
  }
  return seen;
}

std::string spelt(Range range) {
  return to_exact_string(Number::integer(range.least)) + ".." +
         to_exact_string(Number::integer(range.greatest));
}

template <class Word>
void expect_sound(Primitive type, std::initializer_list<Op> ops, Range right_values) {
  const std::vector<Int128> lefts = awkward_values(ir::range_of(type));
  const std::vector<Int128> rights = awkward_values(right_values);
  const ir::ExprPtr operand = ir::make({}, type, ir::Read{});
  for (const Op op : ops) {
    const ir::ExprPtr operation = ir::apply(op, {operand, operand});
    for (const auto left : stretches_of(lefts)) {
      for (const auto right : stretches_of(rights)) {
        const std::array ranges{Range{left.front(), left.back()}, Range{right.front(), right.back()}};
        const Range claimed = ir::result_range(*operation, ranges);
        const Range seen = brute_force<Word>(op, left, right);
        ASSERT_TRUE(seen.within(claimed))
            << info(op).name << " of " << spelt(ranges[0]) << " and " << spelt(ranges[1]) << " gives "
            << spelt(seen) << ", not " << spelt(claimed);
      }
    }
  }
}

TEST(Intervals, HoldEveryResult) {
  const auto of_any_type = {Op::Add,          Op::Subtract,     Op::Multiply,  Op::AddFits,
                            Op::SubtractFits, Op::MultiplyFits, Op::Remainder, Op::Modulo,
                            Op::Less,         Op::LessEqual,    Op::Equal,     Op::NotEqual};
  const auto of_words = {Op::Quotient, Op::BitAnd, Op::BitOr, Op::BitXor};
  const Range signed_values = ir::range_of(Primitive::I64);
  expect_sound<pc::i64>(Primitive::I64, of_any_type, signed_values);
  expect_sound<pc::i64>(Primitive::I64, of_words, signed_values);
  expect_sound<pc::i64>(Primitive::I64,
                        {Op::WrapAdd, Op::WrapSubtract, Op::WrapMultiply, Op::ShiftLeft, Op::ShiftRight},
                        signed_values);
  expect_sound<pc::i64>(Primitive::I64, {Op::InBounds, Op::FromEnd}, {0, INT64_MAX / 2});
  expect_sound<pc::u64>(Primitive::U64, of_any_type, ir::range_of(Primitive::U64));
  expect_sound<pc::u64>(Primitive::U64, of_words, ir::range_of(Primitive::U64));
  expect_sound<pc::u64>(Primitive::U64, {Op::ShiftLeft, Op::ShiftRight}, signed_values);
  expect_sound<pc::i128>(Primitive::I128, of_any_type, ir::range_of(Primitive::I128));
  expect_sound<pc::i128>(Primitive::I128, {Op::WholeRatio}, ir::range_of(Primitive::I128));
}

TEST(Intervals, AreTight) {
  struct Row {
    Op op;
    Range left;
    Range right;
    Range result;
  };
  const ir::ExprPtr operand = ir::make({}, Primitive::I64, ir::Read{});
  for (const Row& row : std::initializer_list<Row>{
           {Op::Multiply, {-2, 3}, {-5, 4}, {-15, 12}},
           {Op::Modulo, {-100, 100}, {1, 8}, {0, 7}},
           {Op::Quotient, {-9, 20}, {0, 3}, {-9, 20}},
           {Op::BitAnd, {INT64_MIN, INT64_MAX}, {255, 255}, {0, 255}},
           {Op::BitXor, {0, 200}, {0, 3}, {0, 255}},
           {Op::ShiftRight, {0, 255}, {4, 5}, {0, 15}},
           {Op::InBounds, {-4, 3}, {4, 9}, {1, 1}},
           {Op::AddFits, {0, INT64_MAX - 1}, {0, 1}, {1, 1}},
       }) {
    const Range found =
        ir::result_range(*ir::apply(row.op, {operand, operand}), std::array{row.left, row.right});
    EXPECT_EQ(spelt(found), spelt(row.result)) << info(row.op).name;
  }
}

// Formulas over two symbols, each with what it should come to.
class Formulas {
 public:
  static constexpr Range values{-2, 3};

  Formulas() {
    all.push_back({table.symbol({.position = 0}, values), {}});
    all.push_back({table.symbol({.position = 1}, values), {}});
    all.push_back({{0, 2}, {}});
    for (Int128 first = values.least; first <= values.greatest; ++first) {
      for (Int128 second = values.least; second <= values.greatest; ++second) {
        all[0].results.push_back(first);
        all[1].results.push_back(second);
        all[2].results.push_back(2);
      }
    }
    for (std::size_t step = 0; step < 140; ++step) grow(step);
  }

  struct Formula {
    ir::Bound bound;
    std::vector<Int128> results;  // For each pair of values of the symbols.
  };
  ir::BoundTable table;
  std::vector<Formula> all;

 private:
  void grow(std::size_t step) {
    const Formula left = all[step * 7 % all.size()];
    const Formula right = all[step * step % std::min<std::size_t>(all.size(), 23)];
    const auto add = [&](ir::Bound bound, auto compute) {
      std::vector<Int128> results(left.results.size());
      std::transform(left.results.begin(), left.results.end(), right.results.begin(), results.begin(),
                     compute);
      all.push_back({bound, results});
    };
    const ir::Bound shifted = left.bound + -1;
    switch (step % 7) {
      case 0: return add(table.add(shifted, right.bound), [](Int128 p, Int128 q) { return p - 1 + q; });
      case 1: return add(table.subtract(shifted, right.bound), [](Int128 p, Int128 q) { return p - 1 - q; });
      case 2:
        return add(table.min(shifted, right.bound), [](Int128 p, Int128 q) { return std::min(p - 1, q); });
      case 3:
        return add(table.max(shifted, right.bound), [](Int128 p, Int128 q) { return std::max(p - 1, q); });
      case 4:
        return add(table.multiply(shifted, right.bound), [](Int128 p, Int128 q) { return (p - 1) * q; });
      case 5: return add(table.divide(shifted, 2), [](Int128 p, Int128) { return (p - 1) / 2; });
      default: return add(table.equal(shifted, right.bound), [](Int128 p, Int128 q) { return p - 1 == q; });
    }
  }
};

TEST(Bounds, KeepTheirValuesThroughSimplifying) {
  const Formulas formulas;
  std::vector<Int128> terms;
  for (std::size_t pair = 0; pair < formulas.all[0].results.size(); ++pair) {
    formulas.table.evaluate([&](ir::Symbol symbol) { return formulas.all[symbol.position].results[pair]; },
                            terms);
    for (const auto& [bound, results] : formulas.all) {
      ASSERT_TRUE(terms[bound.term] + bound.offset == results[pair]);
      ASSERT_TRUE(formulas.table.range(bound).contains(results[pair]));
    }
  }
}

TEST(Bounds, AreOrderedOnlyIfAlwaysSo) {
  const Formulas formulas;
  int proofs_beyond_ranges = 0;
  for (const auto& low : formulas.all) {
    for (const auto& high : formulas.all) {
      if (!formulas.table.is_surely_at_most(low.bound, high.bound)) continue;
      ASSERT_TRUE(
          std::equal(low.results.begin(), low.results.end(), high.results.begin(), std::less_equal<>{}));
      proofs_beyond_ranges += low.bound.term != high.bound.term && formulas.table.range(low.bound).greatest >
                                                                       formulas.table.range(high.bound).least;
    }
  }
  EXPECT_GT(proofs_beyond_ranges, 0);
}

}  // namespace
}  // namespace percuda::tests
