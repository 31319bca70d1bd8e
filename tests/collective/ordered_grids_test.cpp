// Grids of many batches, which kernel files are too small to have, against `parallel => 0`.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/array/generate.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/runner/runner.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/term_logs.hpp"
#include "tests/collective/fixtures.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::collective {
namespace {

using runtime::Access;
using runtime::ArrayPtr;
using tests::kernel_file;

class OrderedGrids : public OnEachEngine {
 protected:
  static ArrayPtr result_of(const std::string& body, const ArrayPtr& values, Storage storage,
                            bool is_parallel, Precision precision = Precision::Double) {
    runtime::Runner runner("k.pl", kernel_file("size => 'v'", "$v, $t", body), "",
                           {.precision = precision, .parallel = is_parallel});
    ArrayPtr totals = runtime::random(storage, {5}, 2);
    std::vector<runtime::Argument> arguments{values, totals};
    runner.run(arguments, {}, {.engine = is_parallel ? engine() : Engine::Cpu});
    return totals;
  }

  static void expect_serial_bits(const std::string& body, const ArrayPtr& values,
                                 Storage storage = Storage::F64, Precision precision = Precision::Double) {
    const ArrayPtr found = result_of(body, values, storage, true, precision);
    const ArrayPtr expected = result_of(body, values, storage, false, precision);
    EXPECT_TRUE(std::ranges::equal(found->on_host(Access::Read), expected->on_host(Access::Read))) << body;
  }
};

TEST_P(OrderedGrids, SumsAndProductsHaveTheSerialBits) {
  const ArrayPtr table = runtime::random(Storage::F32, {GetParam() ? 6001 : 401, 3001}, 1);
  expect_serial_bits("$t->[1] += $v->[$x][$y];", table);
  expect_serial_bits("$t->[1] += $v->[$x][$y];", table, Storage::F32);
  expect_serial_bits("$t->[0] += $v->[$x][$y] / 3; $t->[0] -= 1 / 6; $t->[2] *= 1 + $v->[$x][$y] / 1e7;",
                     table);
  expect_serial_bits("$t->[ $v->[$x][$y] * 3 ] += $v->[$x][$y] / 3 if $y % 3;", table);
  expect_serial_bits("$t->[0] += $v->[$x][$y] / 3; $t->[0] -= 0.1;", table, Storage::F64, Precision::Single);
}

TEST_P(OrderedGrids, HalvesAreRoundedAtEachStep) {
  expect_serial_bits("$t->[0] += $v->[$x] / 3; $t->[1] -= $v->[$x];",
                     runtime::random(Storage::F32, {9001}, 1), Storage::F16);
}

TEST_P(OrderedGrids, ACellMayHaveMoreTermsThanALogHolds) {
  const std::string many = GetParam() ? "140_000_000" : "8_400_000";
  expect_serial_bits("$t->[0] += $v->[$x] / $_ for 1 .. ($x == 70 ? " + many + " : $x % 5);",
                     runtime::random(Storage::F64, {301}, 1));
}

TEST_P(OrderedGrids, AnErrorInALaterBatchNamesItsCell) {
  const std::int64_t rows = GetParam() ? 6001 : 401;
  const ArrayPtr table = runtime::random(Storage::F32, {rows, 3001}, 1);
  for (const std::string loop : {"", " for 0 .. $y % 2"}) {
    try {
      result_of("die 'late' if $x == $#$v && $y >= 17; $t->[ $y % 5 ] += $v->[$x][$y]" + loop + ";", table,
                Storage::F64, true);
      ADD_FAILURE() << "no error";
    } catch (const Error& error) {
      EXPECT_THAT(error.diagnostic().message, testing::HasSubstr("late"));
      EXPECT_EQ(error.diagnostic().notes.at(0).message,
                "in the cell ($x = " + std::to_string(rows - 1) + ", $y = 17)");
    }
  }
}

TEST(LoggingPlan, LetsAnArrayServeAsTheLogOnlyIfCellsDoNothingElse) {
  const auto has_ready_terms = [](const std::string& body) {
    const tests::Trial trial(kernel_file("size => 'v'", "$v, $t", body), "v:f=[1,2] t:d=[0,0]");
    const ir::Kernel grid = trial.optimised();
    const auto sequences = find_term_sequences(grid, schedule::grid_of(grid), schedule::Extremes::Unordered);
    return schedule::plan_logging(grid, sequences.value()).ready_terms.has_value();
  };
  EXPECT_TRUE(has_ready_terms("$t->[0] += $v->[$x];"));
  EXPECT_TRUE(has_ready_terms("my $own = 0; $own += $v->[$x]; $t->[0] += $own;"));
  EXPECT_FALSE(has_ready_terms("$t->[0] -= $v->[$x];"));
  EXPECT_FALSE(has_ready_terms("$t->[0] += $v->[$x]; $t->[1] += $v->[$x];"));
  EXPECT_FALSE(has_ready_terms("$t->[0] += $v->[$x]; $v->[$x] = 0;"));
}

INSTANTIATE_TEST_SUITE_P(On, OrderedGrids, testing::Bool(), OnEachSide::name_of_side);

}  // namespace
}  // namespace percuda::collective
