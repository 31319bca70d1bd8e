// Arrays on the host. Their moves to and from a device are tested in tests/cuda.

#include "runtime/array/array.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "runtime/array/generate.hpp"
#include "tests/common/errors.hpp"

namespace percuda::runtime {
namespace {

using tests::fails_with;

constexpr std::array all_storages{Storage::I8,   Storage::U8,  Storage::I16, Storage::U16,
                                  Storage::I32,  Storage::U32, Storage::I64, Storage::U64,
                                  Storage::I128, Storage::F16, Storage::F32, Storage::F64};

Number element(Array& array, std::size_t index) {
  return load_element(array.storage(), array.on_host(Access::Read).data(), index);
}

std::vector<double> elements(Array& array) {
  std::vector<double> values(array.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = element(array, index).as_double();
  }
  return values;
}

void set_element(Array& array, std::size_t index, Number value) {
  ASSERT_TRUE(store_element(array.storage(), array.on_host(Access::Write).data(), index, value));
}

HostLoan loan_of(float* values) { return {.elements = reinterpret_cast<std::byte*>(values)}; }

TEST(Array, StartsAsAlignedZeros) {
  Array array(Storage::I16, {2, 3});
  EXPECT_EQ(array.size_in_bytes(), 12U);
  EXPECT_EQ(elements(array), std::vector<double>(6));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(array.on_host(Access::Read).data()) % 64, 0U);
  EXPECT_EQ(array.resident_device(), nullptr);
}

TEST(Array, MayBeEmpty) {
  Array array(Storage::F64, {3, 0});
  EXPECT_TRUE(array.on_host(Access::Write).empty());
  EXPECT_EQ(array.converted(Storage::U8)->shape(), (Shape{3, 0}));
}

TEST(Array, RefusesImpossibleShapes) {
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  EXPECT_TRUE(fails_with(Code::Argument, "2x-1 has a negative extent", [] {
    checked_size(Storage::U8, {2, -1});
  }));
  EXPECT_TRUE(fails_with(Code::Memory, "too large", [] { checked_size(Storage::U8, {huge, huge}); }));
  EXPECT_TRUE(fails_with(Code::Memory, "too large", [] { checked_size(Storage::F64, {huge, huge / 8}); }));
  EXPECT_TRUE(fails_with(Code::Memory, "too large", [] { checked_size(Storage::U8, {0, huge, huge}); }));
}

TEST(Array, TakesMemoryOnlyWhenUsed) {
  Array array(Storage::U8, {std::int64_t{1} << 60});
  EXPECT_TRUE(fails_with(Code::Memory, "out of memory", [&] { array.on_host(Access::Read); }));
}

TEST(Array, CopyIsIndependent) {
  const ArrayPtr original = iota(Storage::F32, {3});
  const ArrayPtr copy = original->copy();
  set_element(*original, 0, Number::integer(9));
  EXPECT_EQ(elements(*copy), (std::vector<double>{0, 1, 2}));
}

TEST(BorrowedArray, UsesTheMemoryInPlaceAndHoldsItsOwner) {
  auto values = std::make_shared<std::array<float, 2>>();
  const std::weak_ptr<void> watch = values;
  {
    HostLoan loan = loan_of(values->data());
    loan.owner = std::move(values);
    const std::byte* start = loan.elements;
    Array array(Storage::F32, {2}, std::move(loan));
    EXPECT_EQ(array.on_host(Access::Write).data(), start);
    EXPECT_FALSE(watch.expired());
  }
  EXPECT_TRUE(watch.expired());
}

TEST(BorrowedArray, MayBeReadOnly) {
  std::array<float, 2> values{1, 2};
  HostLoan loan = loan_of(values.data());
  loan.writable = false;
  Array array(Storage::F32, {2}, loan);
  EXPECT_TRUE(fails_with(Code::Argument, "read-only", [&] { array.on_host(Access::Write); }));
  array.bring_home();
  EXPECT_EQ(elements(array), (std::vector<double>{1, 2}));
  EXPECT_TRUE(array.copy()->is_writable());
}

TEST(BorrowedArray, RefusesBadPointers) {
  alignas(8) std::array<float, 4> values{};
  EXPECT_TRUE(fails_with(Code::Argument, "null", [] { const Array array(Storage::F32, {1}, HostLoan{}); }));
  EXPECT_TRUE(fails_with(Code::Argument, "aligned to 8",
                         [&] { const Array array(Storage::F64, {1}, loan_of(&values[1])); }));
}

TEST(BorrowedArray, OverlapsWhereItSharesBytes) {
  Array whole(Storage::F32, {4});
  auto* values = reinterpret_cast<float*>(whole.on_host(Access::Write).data());
  const Array front(Storage::F32, {2}, loan_of(values));
  const Array middle(Storage::F32, {2}, loan_of(values + 1));
  const Array back(Storage::F32, {2}, loan_of(values + 2));
  EXPECT_TRUE(whole.overlaps(whole));
  EXPECT_TRUE(whole.overlaps(back));
  EXPECT_TRUE(front.overlaps(middle));
  EXPECT_FALSE(front.overlaps(back));
  EXPECT_FALSE(back.overlaps(front));
}

void expect_the_store_rule(Storage from, Storage to, Number value) {
  SCOPED_TRACE(testing::Message() << to_exact_string(value) << ' ' << info(from).letter << ' '
                                  << info(to).letter);
  Array source(from, {1});
  set_element(source, 0, value);
  if (const std::optional<Number> stored = as_stored(to, element(source, 0))) {
    EXPECT_EQ(to_exact_string(element(*source.converted(to), 0)), to_exact_string(*stored));
  } else {
    EXPECT_TRUE(fails_with(Code::DoesNotFit, "does not fit", [&] { source.converted(to); }));
  }
}

TEST(Conversion, FollowsTheStoreRuleBetweenAllStorages) {
  std::vector<Number> values;
  for (const double value : {0.1, -0.9, 255.9, -128.9, 7e4, 0x1p63, -0x1p63, 0x1p64, 1e300, std::nan(""),
                             -std::numeric_limits<double>::infinity()}) {
    values.push_back(Number::fraction(value));
  }
  for (const Storage storage : all_storages) {
    values.push_back(Number::integer(info(storage).least));
    values.push_back(Number::integer(info(storage).greatest));
  }
  for (const Number value : values) {
    for (const Storage from : all_storages) {
      if (!as_stored(from, value)) continue;
      for (const Storage to : all_storages) expect_the_store_rule(from, to, value);
    }
  }
}

TEST(Conversion, CoversALongArrayAndNamesTheElementThatDoesNotFit) {
  const ArrayPtr array = iota(Storage::I32, {40, 1000});
  EXPECT_EQ(elements(*array->converted(Storage::F32)), elements(*array));
  EXPECT_TRUE(fails_with(Code::DoesNotFit,
                         "32768 does not fit type 's' (-32768 to 32767), in element [32][768]",
                         [&] { array->converted(Storage::I16); }));
}

TEST(Generate, IotaCountsWhileItFits) {
  for (const Storage storage : all_storages) {
    EXPECT_EQ(elements(*iota(storage, {2, 2})), (std::vector<double>{0, 1, 2, 3}));
  }
  EXPECT_EQ(element(*iota(Storage::U8, {256}), 255), Number::integer(255));
  EXPECT_TRUE(fails_with(Code::DoesNotFit, "256 does not fit type 'C'", [] { iota(Storage::U8, {257}); }));
}

TEST(Generate, RandomFractionsCoverZeroToOne) {
  for (const Storage storage : {Storage::F16, Storage::F32, Storage::F64}) {
    const auto [least, greatest] = std::ranges::minmax(elements(*random(storage, {20000}, 1)));
    EXPECT_TRUE(least >= 0 && least < 0.001) << least;
    EXPECT_TRUE(greatest > 0.999 && greatest < 1) << greatest;
  }
}

TEST(Generate, RandomIntegersCoverTheirRangeAndFollowTheSeed) {
  const std::vector<double> values = elements(*random(Storage::I8, {10001}, 7));
  EXPECT_EQ(std::ranges::min(values), -128);
  EXPECT_EQ(std::ranges::max(values), 127);
  EXPECT_EQ(values, elements(*random(Storage::I8, {10001}, 7)));
  EXPECT_NE(values, elements(*random(Storage::I8, {10001}, 8)));
  // SplitMix64's first number: a seed must mean the same in every release.
  EXPECT_EQ(element(*random(Storage::U64, {1}, 0), 0), Number::integer(0xE220A8397B1DCDAF));
}

}  // namespace
}  // namespace percuda::runtime
