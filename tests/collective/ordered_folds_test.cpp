#include "runtime/collective/ordered_folds.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "runtime/collective/device_code.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/cuda/compile.hpp"
#include "tests/collective/fixtures.hpp"
#include "tests/common/nvrtc.hpp"

namespace percuda::collective {
namespace {

using pc::ordered::Operation;
using runtime::Access;
using runtime::ArrayPtr;

constexpr double infinity = std::numeric_limits<double>::infinity();

// Each makes a term from its position and a uniform number.
const std::map<std::string, std::function<double(std::size_t, double)>>& kinds_of_terms() {
  static const std::map<std::string, std::function<double(std::size_t, double)>> kinds{
      {"positive", [](std::size_t, double any) { return any; }},
      {"negative", [](std::size_t at, double) { return -1.0 / static_cast<double>(at + 1); }},
      {"zero mean", [](std::size_t, double any) { return any - 0.5; }},
      {"ties", [](std::size_t at, double any) { return at == 0 ? 0x1.8p52 : std::floor(any * 9 - 3) / 2; }},
      {"ties of floats",
       [](std::size_t at, double any) { return at == 0 ? 0x1.8p23 : std::floor(any * 9 - 3) / 2; }},
      {"an edge",
       [](std::size_t at, double any) { return at == 0 ? 0x1p53 : std::floor(any * 7 - 3) * 0.75; }},
      {"stalled", [](std::size_t at, double) { return at == 0 ? 0x1p24 - 100 : 1; }},
      {"any size",
       [](std::size_t at, double any) { return std::ldexp(any - 0.4, static_cast<int>(at * 7 % 90)); }},
      {"cancelling",
       [](std::size_t at, double any) { return at % 9001 > 1    ? any
                                               : at % 9001 == 0 ? 1e30
                                                                : -1e30; }},
      {"subnormal", [](std::size_t, double any) { return (any - 0.3) * 1e-311; }},
      {"subnormal floats", [](std::size_t, double any) { return (any - 0.3) * 1e-42; }},
      {"minus zeros", [](std::size_t, double) { return -0.0; }},
      {"overflow", [](std::size_t at, double any) { return (at < 20'000 ? 1e305 : -1e305) * any; }},
      {"infinities",
       [](std::size_t at, double any) { return at == 300      ? infinity
                                               : at == 40'000 ? -infinity
                                                              : any; }},
  };
  return kinds;
}

template <class Element>
ArrayPtr filled_list(Storage storage, const std::vector<Element>& values) {
  ArrayPtr list = new_list(storage, values.size());
  std::ranges::copy(values, elements_of<Element>(*list, Access::Overwrite));
  return list;
}

template <class Term>
std::vector<Term> terms_of(const std::string& kind, std::size_t count) {
  std::mt19937_64 generator(count);
  const auto& make = kinds_of_terms().at(kind);
  std::vector<Term> terms(count);
  for (std::size_t at = 0; at < count; ++at)
    terms[at] = static_cast<Term>(make(at, static_cast<double>(generator() >> 11) * 0x1p-53));
  return terms;
}

template <class Real>
constexpr Storage storage_of = sizeof(Real) == 4 ? Storage::F32 : Storage::F64;

bool are_identical(double one, double other) {
  return std::bit_cast<std::uint64_t>(one) == std::bit_cast<std::uint64_t>(other) ||
         (std::isnan(one) && std::isnan(other));
}

class OrderedFolds : public OnEachSide {
 protected:
  Place place() const { return {device()}; }

  // The last ends in the middle of a leaf of the second top.
  static std::vector<std::size_t> counts() {
    if (GetParam()) return {1, 300, 2049, 8192, 50'001, 1'200'007};
    return {300, 50'001};
  }

  template <class Element, class Term>
  void expect_serial_sum(const std::string& kind, std::size_t count) {
    const std::vector<Term> terms = terms_of<Term>(kind, count);
    Element sum = -0.0;
    const ArrayPtr target = filled_list<Element>(storage_of<Element>, {7, sum});
    for (const Term term : terms) sum = static_cast<Element>(static_cast<double>(sum) + term);
    sum_in_order({*filled_list(storage_of<Term>, terms), 0, count}, *target, 1, false, place());
    EXPECT_PRED2(are_identical, elements_of<Element>(*target, Access::Read)[1], sum)
        << kind << ", " << count << " of " << sizeof(Term) << " bytes into " << sizeof(Element);
  }

  void expect_serial_prefix_sums(const std::string& kind, std::size_t count, Scan scan) {
    std::vector<double> expected = terms_of<double>(kind, count + 1);
    const ArrayPtr list = filled_list(Storage::F64, expected);
    double sum = 0.1;
    for (double& term : std::span(expected).subspan(1)) {
      const double before = std::exchange(sum, sum + term);
      term = scan == Scan::Inclusive ? sum : before;
    }
    EXPECT_PRED2(are_identical,
                 prefix_sums_in_order({*list, 1, count}, 0.1, scan, {*list, 1, count}, place()), sum);
    EXPECT_TRUE(
        std::equal(expected.begin(), expected.end(), elements_of<double>(*list, Access::Read), are_identical))
        << kind << ", " << count;
  }
};

TEST_P(OrderedFolds, ASumHasTheSerialLoopsBits) {
  for (const auto& [kind, make] : kinds_of_terms()) {
    for (const std::size_t count : counts()) {
      expect_serial_sum<double, double>(kind, count);
      expect_serial_sum<double, float>(kind, count);
      expect_serial_sum<float, double>(kind, count);
    }
  }
  expect_serial_sum<double, double>("zero mean", 700'001);
  expect_serial_sum<float, float>("positive", 700'001);
}

TEST_P(OrderedFolds, SoDoesEachPrefixSumInPlace) {
  for (const auto& [kind, make] : kinds_of_terms()) {
    for (const std::size_t count : counts()) expect_serial_prefix_sums(kind, count, Scan::Inclusive);
  }
  expect_serial_prefix_sums("cancelling", 300'001, Scan::Exclusive);
}

TEST_P(OrderedFolds, EachBinTakesItsTermsInOrder) {
  constexpr std::size_t count = 120'001;
  const std::vector<double> terms = terms_of<double>("zero mean", count);
  for (const std::size_t bins : {1, 3, 700, 70'000}) {
    std::vector<float> expected(bins, 0.1F);
    const ArrayPtr target = filled_list(Storage::F32, expected);
    std::vector<pc::u64> keys(count);
    for (std::size_t at = 0; at < count; ++at) {
      const std::size_t bin = at % 3 == 0 ? 0 : at * 7919 % (bins + 1);
      keys[at] = bin << pc::ordered::position_bits | at;
      if (bin < bins) expected[bin] = static_cast<float>(expected[bin] + terms[at]);
    }
    fold_by_key(*filled_list(Storage::U64, keys), *filled_list(Storage::F64, terms), count, {}, *target,
                place());
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), elements_of<float>(*target, Access::Read)))
        << bins;
  }
}

INSTANTIATE_TEST_SUITE_P(On, OrderedFolds, testing::Bool(), OnEachSide::name_of_side);

TEST(DeviceCode, OfOrderedFoldsCompilesWithoutAGpu) {
  if (const auto reason = tests::why_no_nvrtc()) GTEST_SKIP() << *reason;
  for (const std::string& code : {ordered_sum_code({Storage::F64, Storage::F64, Storage::F32, true}),
                                  segmented_fold_code(Storage::F16, true, Operation::Greatest)}) {
    EXPECT_FALSE(cuda::compile(code, {}).empty());
  }
}

}  // namespace
}  // namespace percuda::collective
