#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/array/generate.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/runner/runner.hpp"
#include "src/prelude/tree.hpp"
#include "src/schedule/collective_plan.hpp"
#include "tests/collective/fixtures.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::collective {
namespace {

using runtime::Access;
using runtime::ArrayPtr;
using tests::kernel_file;

// As prelude/tree.hpp says it, one addition at a time.
double sum_by_tree(const float* values, std::size_t size, double scale) {
  const pc::Tree tree = pc::Tree::of(size);
  std::vector<double> sums(tree.spans(1));
  for (std::size_t at = 0; at < size; ++at) {
    sums[at / (tree.rows * pc::Tree::lanes) * pc::Tree::lanes + at % pc::Tree::lanes] += values[at] / scale;
  }
  for (std::size_t apart = 1; apart < sums.size(); apart *= 2) {
    for (std::size_t at = 0; at + apart < sums.size(); at += 2 * apart) sums[at] += sums[at + apart];
  }
  return sums[0];
}

class Reductions : public OnEachEngine {
 protected:
  // The first element of the kernel's second array, which starts as given.
  static double total_of(runtime::Runner& runner, const ArrayPtr& values, double start) {
    const ArrayPtr total = new_list(Storage::F64, 1);
    *elements_of<double>(*total, Access::Write) = start;
    std::vector<runtime::Argument> arguments{values, total};
    runner.run(arguments, {}, {.engine = engine()});
    return *elements_of<double>(*total, Access::Read);
  }
};

TEST_P(Reductions, AFastSumOfFractionsFollowsTheTreeWhateverTheShapeAndTheSchedule) {
  struct Case {
    std::string body;
    std::vector<runtime::Shape> shapes;
  };
  const std::int64_t largest = GetParam() ? 150'000'001 : 2'100'001;
  for (const auto& [body, shapes] : std::vector<Case>{
           {"$t->[0] += $v->[$x] / 3;", {{1}, {1025}, {70'001}, {largest}}},
           {"$t->[0] += $v->[$x][$y] / 3;", {{3, 1367}, {1500, 1501}, {20'001, 3}}},
           {"for my $k (0 .. $x % 50) { $t->[0] += $v->[$x] / 3 if $k == 0 }", {{77}, {30'001}, {2'100'001}}},
       }) {
    runtime::Runner runner("k.pl", kernel_file("size => 'v'", "$v, $t", body), "", {.fast = true});
    for (const runtime::Shape& shape : shapes) {
      const ArrayPtr values = runtime::random(Storage::F32, shape, 1);
      EXPECT_EQ(total_of(runner, values, 0.1),
                0.1 + sum_by_tree(elements_of<float>(*values, Access::Read), values->size(), 3))
          << body << " over " << values->size();
    }
  }
}

TEST_P(Reductions, ListUtilsMaximumForgetsWhatCameBeforeANaN) {
  runtime::Runner runner("k.pl", kernel_file("size => 'v'", "$v, $t", "$t->[0] = max($t->[0], $v->[$x]);"),
                         "", {});
  const ArrayPtr values = runtime::iota(Storage::F32, {5001});
  EXPECT_EQ(total_of(runner, values, NAN), 5000);
  elements_of<float>(*values, Access::Write)[1233] = 1e9;
  elements_of<float>(*values, Access::Write)[1234] = NAN;
  EXPECT_EQ(total_of(runner, values, 0), 5000);
  elements_of<float>(*values, Access::Write)[5000] = NAN;
  EXPECT_TRUE(std::isnan(total_of(runner, values, 0)));
}

TEST_P(Reductions, ALargeHistogramIsExactOrSaysThatItOverflows) {
  runtime::Runner runner("k.pl", kernel_file("size => 'v'", "$v, $t", "$t->[ $v->[$x] ]++;"), "", {});
  const ArrayPtr values = runtime::random(Storage::U8, {1'100'003}, 1);
  std::vector<std::int64_t> expected(256);
  for (const std::byte value : values->on_host(Access::Read)) ++expected[std::to_integer<int>(value)];
  const auto counted_from = [&](std::int64_t start) {
    const ArrayPtr counts = new_list(Storage::I64, expected.size());
    elements_of<std::int64_t>(*counts, Access::Write)[7] = start;
    std::vector<runtime::Argument> arguments{values, counts};
    runner.run(arguments, {}, {.engine = engine()});
    auto* const found = elements_of<std::int64_t>(*counts, Access::Write);
    found[7] -= start;
    return std::vector(found, found + expected.size());
  };
  EXPECT_EQ(counted_from(0), expected);
  EXPECT_EQ(counted_from(INT64_MAX - expected[7]), expected);
  EXPECT_THAT(tests::error_of([&] { counted_from(INT64_MAX - expected[7] + 1); }),
              testing::ContainsRegex("^3:1: .*does not fit type 'q'"));
}

INSTANTIATE_TEST_SUITE_P(On, Reductions, testing::Bool(), OnEachSide::name_of_side);

// "reductions histograms cells-of-a-run", or nothing for a kernel that is left to atomic updates.
std::string gathered(const std::string& body, const std::string& types) {
  const tests::Trial trial(kernel_file("size => 'v'", "$v, $t", body), types);
  const std::optional<schedule::CollectivePlan> plan = schedule::plan_collective(trial.optimised());
  if (!plan) return "";
  return std::to_string(plan->most_reductions) + " " + std::to_string(plan->histograms.size()) + " " +
         std::to_string(plan->nests.begin()->second.runs.cells);
}

TEST(GpuPlan, GathersWhatItMay) {
  EXPECT_EQ(gathered("$t->[0] += $v->[$x]; $t->[0] -= 1;", "v:f=[1] t:d=[0]"), "1 0 4");
  EXPECT_EQ(gathered("$t->[0] += $v->[$x];", "v:C=[1] t:q=[0]"), "1 0 16");
  EXPECT_EQ(gathered("$t->[-1] += $v->[$x];", "v:i=[1] t:q=[0]"), "2 0 4");
  EXPECT_EQ(gathered("$t->[0] += $x;", "v:i=[1] t=[null]"), "2 0 1");
  EXPECT_EQ(gathered("$t->[0] |= $x;", "v:i=[1] t=[0]"), "2 0 1");
  EXPECT_EQ(gathered("$t->[0] += $x; $t->[1] = $x if $x > $t->[1];", "v:i=[1] t:i=[0,0]"), "2 0 1");
  EXPECT_EQ(gathered("$t->[ $v->[$x] ]++;", "v:C=[1] t:q=zeros:256"), "0 1 16");
  EXPECT_EQ(gathered("$t->[ $v->[$x] ]++;", "v:C=[1] t=[null,null]"), "0 1 16");
}

TEST(GpuPlan, LeavesAloneWhatDependsOnEachStep) {
  EXPECT_EQ(gathered("$t->[0] += $v->[$x];", "v:d=[1] t:i=[0]"), "");
  EXPECT_EQ(gathered("$t->[0] *= $v->[$x];", "v:i=[1] t:q=[1]"), "");
  EXPECT_EQ(gathered("if ($v->[$x]) { $t->[0] += 2; $t->[0] *= 3 }", "v:i=[1] t:d=[1]"), "");
  EXPECT_EQ(gathered("if ($v->[$x]) { $t->[0] += 2; $v->[$x] = $t->[0] }", "v:d=[1] t:d=[1]"), "");
  EXPECT_EQ(gathered("$t->[$x % 2] += 2; $t->[$x % 2]--;", "v:i=[1] t:I=[0,0]"), "");
}

}  // namespace
}  // namespace percuda::collective
