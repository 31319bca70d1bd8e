#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/array/generate.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/runner/runner.hpp"
#include "src/passes/inspector.hpp"
#include "tests/collective/fixtures.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::collective {
namespace {

using runtime::Access;
using runtime::ArrayPtr;
using tests::kernel_file;

class Inspections : public OnEachEngine {
 protected:
  static constexpr std::int64_t cells = 20'011;

  // The slots are a permutation, unless two late cells are to have the same.
  static std::string error_on(Engine engine, runtime::Runner& runner, bool has_repeat,
                              std::int64_t pitch = 1) {
    const ArrayPtr slots = new_list(Storage::I32, cells);
    auto* const elements = elements_of<std::int32_t>(*slots, Access::Overwrite);
    for (std::int64_t at = 0; at < cells; ++at) elements[at] = at * 7919 % cells;
    if (has_repeat) elements[19'000] = elements[5000];
    std::vector<runtime::Argument> arguments{slots, new_list(Storage::F64, cells), Number::integer(pitch)};
    return tests::error_of([&] { runner.run(arguments, {}, {.engine = engine}); });
  }

  static std::string file_with(const std::string& body) {
    return kernel_file("size => 's'", "$s, $t, $n", body);
  }
};

TEST_P(Inspections, FindTheRaceThatTheInterpreterFinds) {
  for (const std::string body : {
           "$t->[ $s->[$x] ] = 1;",
           "my $k = $s->[$x]; $x < 9000 ? $t->[$k]++ : ($t->[$k] *= 2);",
           "my $k = $s->[$x]; $t->[$k] += 0.5; die if $x > 9000 && $t->[$k] < 0;",
           "my $k = $s->[$x]; $t->[$k] = 1 if $x > 9000; $t->[$k] = 2 if $t->[$k] == 1;",
       }) {
    runtime::Runner runner("k.pl", file_with(body), "", {});
    EXPECT_EQ(error_on(engine(), runner, false), "") << body;
    const std::string error = error_on(engine(), runner, true);
    EXPECT_THAT(error,
                testing::ContainsRegex("^3:.*race: the cell .\\$x = 19000.*which the cell .\\$x = 5000"));
    EXPECT_EQ(error, error_on(Engine::Interp, runner, true));
  }
}

TEST_P(Inspections, AreNotRememberedForOtherInputs) {
  runtime::Runner runner("k.pl", file_with("$t->[ $x < 9000 ? $x : $x - $n ] = $s->[$x] / 2;"), "", {});
  EXPECT_EQ(error_on(engine(), runner, false, 0), "");
  EXPECT_THAT(error_on(engine(), runner, false, 1), testing::HasSubstr("race: the cell ($x = 9000) writes"));
  EXPECT_EQ(error_on(engine(), runner, false, 0), "");
}

TEST_P(Inspections, LeaveAnEarlierErrorInFront) {
  runtime::Runner runner("k.pl", file_with("die 'first' if $x == 18_000; $t->[ $s->[$x] ] = 1;"), "", {});
  EXPECT_THAT(error_on(engine(), runner, true), testing::HasSubstr("first"));
}

INSTANTIATE_TEST_SUITE_P(On, Inspections, testing::Bool(), OnEachSide::name_of_side);

std::string need_of(const std::string& body, const Settings& settings = {}) {
  const tests::Trial trial(kernel_file("size => 'v'", "$v, $t, $n", body), "v:d=zeros:2x2 t:C=zeros:4 n=2",
                           settings);
  const std::optional<ir::Inspector> inspector = ir::make_inspector(trial.typed());
  if (!inspector) return "never";
  return inspector->reads_elements ? "each call" : "once";
}

TEST(Inspector, RunsNoMoreOftenThanItMust) {
  EXPECT_EQ(need_of("$v->[$x][$y] = $t->[$x];"), "never");
  EXPECT_EQ(need_of("$t->[ $v->[$x][$y] ]++;"), "never");
  EXPECT_EQ(need_of("$t->[ $x * $n + $y ] = 255 / sqrt $v->[$x][$y];"), "once");
  EXPECT_EQ(
      need_of("my ($z, $k) = ($v->[$x][$y], 0); $z *= $z, $k++ while $z < 4; $t->[ $x * $n + $y ] = $k;"),
      "once");
  EXPECT_EQ(need_of("$t->[ $v->[$x][$y] ] = 1;"), "each call");
  EXPECT_EQ(need_of("$t->[ $v->[$x][$y] ] = 1;", {.fast = true}), "never");
}

}  // namespace
}  // namespace percuda::collective
