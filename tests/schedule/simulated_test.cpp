#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <set>

#include "runtime/jit/jit.hpp"
#include "tests/schedule/each_schedule.hpp"
#include "tests/schedule/simulator.hpp"

namespace percuda::tests {
namespace {

using Kind = schedule::Schedule::Kind;

class Simulated : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer cannot follow the simulator from stack to stack";
#endif
    if (const std::optional<Diagnostic> reason = jit::why_unavailable()) GTEST_SKIP() << reason->message;
  }
};

int family_of(const schedule::Schedule& schedule) {
  if (schedule.kind == Kind::Walks) return schedule.across * schedule.down;
  return !std::has_single_bit(static_cast<unsigned>(schedule.cells())) ? 2 : schedule.columns > 1 ? 1 : 0;
}

// One schedule of each family. A GPU tries them all.
TEST_P(Simulated, SchedulesChangeNoResultAndNoError) {
  const KernelFile file("kernels/tiled/" + GetParam() + ".pl");
  const auto is_named = [&](std::string_view word) { return GetParam().find(word) != std::string::npos; };
  const Kind wanted = is_named("tiles") ? Kind::Tiles : is_named("walks") ? Kind::Walks : Kind::Patches;
  for (const std::string& words : file.calls) {
    SCOPED_TRACE(words);
    const Trial trial(file.text, words);
    std::set<int> tried;
    for (const schedule::Scheduled& scheduled : schedules_for(trial)) {
      if (scheduled.schedule.kind != wanted || !tried.insert(family_of(scheduled.schedule)).second) {
        continue;
      }
      expect_as_interpreted(trial, scheduled,
                            [](const auto& each, const auto& call) { simulate(each, call); });
    }
    EXPECT_FALSE(tried.empty()) << "the schedule did not apply";
  }
}

INSTANTIATE_TEST_SUITE_P(Tiled, Simulated, testing::ValuesIn(tiled_kernels()),
                         [](const auto& each) { return each.param; });

// Each has something that the helpers must leave alone, or must not do too early.
TEST_F(Simulated, WalksKeepEachDependenceOfATrip) {
  const std::vector<std::string_view> loops{
      "$r->[$k] = $r->[$k + 1] / 3 + $r->[$k - 2]; $s += $r->[$k] - $r->[$k - 1] + $v->[$k];",
      "$r->[$k] = $s; $r->[$k + 1] += 1; $s += $r->[$k - 1] / 9 + $v->[$k];",
      "$r->[$k] = $s if $v->[$k] > $x; $s += $r->[$k - 1] / 9 + 1;",
      "$s += $r->[$k - 1] if $k > 5; $r->[$k] = $v->[$k] / 3;",
      "$r->[2] += $v->[$k] / 3; $s += $r->[2];",
      "$r->[2] += $v->[$k] + $r->[$k];",
      "$r->[2] = $k + $v->[$k]; $s += $r->[2];",
      "$r->[$k * $zero + 1] += $v->[$k]; $bytes->[$x][$k] = $k;",
      "$bytes->[$x][$k] = ($bytes->[$x][$k - 1] + 77) % 256; $s += $v->[$k];",
      "$f->[$x][$k] = $f->[$x][$k - 1] / 3 + $v->[$k]; $s += $f->[$x][$k];",
      "my $t = $v->[$k] / 3; $t = 0 if $s > 99; $s += $t; $t += $v->[$k + 1]; $s -= $t / 2;",
      "($s, $at) = ($v->[$k] * $x % 17, $k) if $v->[$k] * $x % 17 > $s;",
      "$s += $v->[$k]; $r->[$k] = $s; $s += $v->[$at]; $at = $k - 1;",
      "$s += $v->[$k]; next if $k % 3; my $t = sqrt $v->[$k + 1]; $s /= $t;",
      "my $row = $k % 2 ? $v : $r; $s += $row->[$k] + $v->[$k];",
      "my @w = ($s, $v->[$k]); $s += $w[$k % 2] / 3;",
      "$s += $v->[$k]; die 'too far' if $k > $at + 70; $s += $v->[$k + 1]; $at++ if $x < 3;",
      "$s += $v->[$k] if $v->[$k + 1] > 9 && $s < 500 || $v->[$k - 1] < 4;",
  };
  for (const std::string_view loop : loops) {
    SCOPED_TRACE(loop);
    const Trial trial(
        kernel_file("size => 'out'", "$m, $v, $bytes, $f, $out, $zero",
                    fmt::format("my ($r, $s, $at) = ($m->[$x], 0.1, 0); for my $k (2 .. $#$v - 1) {{ {} }} "
                                "$out->[$x] = $s + $at + $r->[7];",
                                loop)),
        "m:d=iota:5x300 v:d=iota:300 bytes:C=zeros:5x300 f:f=iota:5x300 out:d=zeros:5 zero=0");
    const schedule::Schedule walks{.kind = Kind::Walks, .across = 4, .down = 16, .depth = 32};
    const std::optional<schedule::Scheduled> scheduled =
        schedule::apply(walks, trial.optimised(), trial.shape());
    // Only a stride of zero rules them out.
    ASSERT_EQ(scheduled.has_value(), loop.find("$zero") == std::string_view::npos);
    if (scheduled)
      expect_as_interpreted(trial, *scheduled,
                            [](const auto& each, const auto& call) { simulate(each, call); });
  }
}

TEST_F(Simulated, StripsCoverTheGridAndKeepTheFirstError) {
  const std::string file =
      kernel_file("size => 'out'", "$out, $bad",
                  "die qq(at $x $y $z) if $y * $z == $bad; $out->[$x][$y][$z] += $x - $y * $z;");
  for (const std::string_view words : {"out:i=iota:2x5x11 bad=99", "out:i=iota:2x5x11 bad=6"}) {
    const Trial trial(file, words);
    const schedule::Schedule strips{.kind = Kind::Strips, .columns = 4, .rows = 2};
    expect_as_interpreted(trial, schedule::apply(strips, trial.optimised(), trial.shape()).value(),
                          [](const auto& each, const auto& call) { simulate(each, call); });
  }
}

TEST_F(Simulated, ABlockStopsAsOneWhenItIsTold) {
  const Trial trial(kernel_file("size => 'out'", "$in, $out",
                                "my $s = 1; $s += $in->[$_] for 0 .. $#$in; $out->[$x] = $s;"),
                    "in:f=zeros:5000 out:f=zeros:1");
  const std::vector<schedule::Scheduled> all = schedules_for(trial);
  EXPECT_EQ(trial.outcome(trial.typed()), "out=[1] ");
  for (const Kind kind : {Kind::Tiles, Kind::Walks}) {
    const auto found = std::ranges::find(all, kind, [](const auto& each) { return each.schedule.kind; });
    ASSERT_NE(found, all.end());
    EXPECT_EQ(trial.outcome(trial.typed(), [&](const runtime::Call& call) { simulate(*found, call, true); }),
              "out=[0] ");
  }
}

}  // namespace
}  // namespace percuda::tests
