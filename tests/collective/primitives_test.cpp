#include "runtime/collective/primitives.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "runtime/array/generate.hpp"
#include "runtime/collective/device_code.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/cuda/compile.hpp"
#include "tests/collective/fixtures.hpp"
#include "tests/common/nvrtc.hpp"

namespace percuda::collective {
namespace {

using runtime::Access;
using runtime::ArrayPtr;
using Numbers = std::vector<Number>;

Numbers numbers_of(runtime::Array& array) {
  const std::byte* const elements = array.on_host(Access::Read).data();
  Numbers numbers(array.size());
  for (std::size_t at = 0; at < numbers.size(); ++at)
    numbers[at] = load_element(array.storage(), elements, at);
  return numbers;
}

ArrayPtr list_of(Storage storage, const Numbers& numbers) {
  ArrayPtr list = new_list(storage, numbers.size());
  std::byte* const elements = list->on_host(Access::Write).data();
  for (std::size_t at = 0; at < numbers.size(); ++at)
    EXPECT_TRUE(store_element(storage, elements, at, numbers[at]));
  return list;
}

// Fractions have both signs, and zeros of both.
ArrayPtr mixed(Storage storage, std::int64_t size) {
  ArrayPtr values = runtime::random(storage, {size}, size);
  if (info(storage).is_integer) return values;
  Numbers numbers = numbers_of(*values);
  for (Number& number : numbers) {
    const double centred = number.as_double() - 0.5;
    number = Number::fraction(centred * (std::fabs(centred) < 0.05 ? 0 : 1000));
  }
  return list_of(storage, numbers);
}

bool same_bits(runtime::Array& one, runtime::Array& other) {
  return one.storage() == other.storage() && one.size() == other.size() &&
         std::memcmp(one.on_host(Access::Read).data(), other.on_host(Access::Read).data(),
                     one.size_in_bytes()) == 0;
}

class Primitives : public OnEachSide {
 protected:
  Place place() const { return {device()}; }
};

TEST_P(Primitives, IntegerSumsAreExact) {
  for (const std::int64_t size : {0, 1, 17, 4096, 4097, 135'001}) {
    const ArrayPtr values = mixed(Storage::I32, size);
    Numbers expected{Number::integer(-7)};
    for (const Number value : numbers_of(*values)) {
      expected.push_back(Number::integer(expected.back().as_integer() + value.as_integer()));
    }
    const PrefixSums inclusive = prefix_sums(*values, expected[0], Scan::Inclusive, place()).value();
    const PrefixSums exclusive = prefix_sums(*values, expected[0], Scan::Exclusive, place()).value();
    EXPECT_TRUE(numbers_of(*inclusive.sums) == Numbers(expected.begin() + 1, expected.end())) << size;
    EXPECT_TRUE(numbers_of(*exclusive.sums) == Numbers(expected.begin(), expected.end() - 1)) << size;
    EXPECT_TRUE(inclusive.total == expected.back() && exclusive.total == expected.back()) << size;
  }
}

TEST_P(Primitives, ASumThatLeaves64BitsOnTheWayIsRefused) {
  const auto has_sums = [&](Storage storage, Int128 start, Int128 first, Int128 later) {
    Numbers numbers(9000);
    numbers[5] = Number::integer(first);
    numbers[8200] = Number::integer(later);
    return prefix_sums(*list_of(storage, numbers), Number::integer(start), Scan::Inclusive, place())
        .has_value();
  };
  EXPECT_TRUE(has_sums(Storage::I64, INT64_MIN, INT64_MAX, INT64_MAX));
  EXPECT_FALSE(has_sums(Storage::I64, 1, INT64_MAX, -5));
  EXPECT_FALSE(has_sums(Storage::I64, -1, -5, INT64_MIN + 5));
  EXPECT_FALSE(has_sums(Storage::U64, 0, 0, UINT64_MAX));
  EXPECT_FALSE(has_sums(Storage::I64, UINT64_MAX, 0, 0));
}

TEST_P(Primitives, SumsByTheTreeAreNearPerlsAndTheSameEverywhere) {
  // Only the last reaches the tree's third level.
  for (const std::int64_t size : {1, 515, 135'001, GetParam() ? 4'400'003 : 4097}) {
    const ArrayPtr values = runtime::random(size == 515 ? Storage::F32 : Storage::F64, {size}, 1);
    const PrefixSums found =
        prefix_sums(*values, Number::integer(3), Scan::Inclusive, place(), Rounding::Tree).value();
    const Numbers sums = numbers_of(*found.sums);
    double sum = 3;
    double worst = 0;
    for (std::size_t at = 0; const Number value : numbers_of(*values)) {
      sum += value.as_double();
      worst = std::max(worst, std::fabs(sums[at++].as_double() / sum - 1));
    }
    EXPECT_LT(worst, 1e-12) << size;
    EXPECT_TRUE(found.total == sums.back()) << size;
    if (place().device) {
      EXPECT_TRUE(same_bits(
          *found.sums, *prefix_sums(*values, Number::integer(3), Scan::Inclusive, {}, Rounding::Tree)->sums));
    }
  }
}

void expect_sorted(runtime::Array& values, Order order, Place place) {
  Numbers expected = numbers_of(values);
  std::stable_sort(expected.begin(), expected.end(), [&](Number one, Number other) {
    if (order == Order::Descending) std::swap(one, other);
    return one.is_integer() ? one.as_integer() < other.as_integer() : one.as_double() < other.as_double();
  });
  EXPECT_TRUE(same_bits(*sorted(values, order, place).value(), *list_of(values.storage(), expected)))
      << values.size() << " of " << info(values.storage()).letter;
}

TEST_P(Primitives, SortingIsStable) {
  using enum Storage;
  for (const Order order : {Order::Ascending, Order::Descending}) {
    for (const Storage storage : {I8, U16, I32, I64, U64, F16, F32, F64}) {
      expect_sorted(*mixed(storage, GetParam() ? 57'601 : 301), order, place());
    }
    for (const std::int64_t size : {0, 1, 5760, 40'001}) expect_sorted(*mixed(F64, size), order, place());
    expect_sorted(*runtime::iota(I64, {700}), order, place());
  }
}

TEST_P(Primitives, SortingRefusesNaNButNotInfinity) {
  for (const Storage storage : {Storage::F16, Storage::F32, Storage::F64}) {
    Numbers numbers{Number::fraction(INFINITY), Number::fraction(1), Number::fraction(-INFINITY)};
    expect_sorted(*list_of(storage, numbers), Order::Ascending, place());
    numbers.push_back(Number::fraction(-NAN));
    EXPECT_FALSE(sorted(*list_of(storage, numbers), Order::Ascending, place()));
  }
}

INSTANTIATE_TEST_SUITE_P(On, Primitives, testing::Bool(), OnEachSide::name_of_side);

TEST(DeviceCode, CompilesWithoutAGpu) {
  if (const auto reason = tests::why_no_nvrtc()) GTEST_SKIP() << *reason;
  for (const std::string& code : {scan_code(Storage::F16, true), sort_code(8, 8)}) {
    EXPECT_FALSE(cuda::compile(code, {}).empty());
  }
}

}  // namespace
}  // namespace percuda::collective
