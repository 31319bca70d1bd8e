// The loops inside the cells of a grid, and those of serial code, on the cpu engine.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "runtime/cpu/boxes.hpp"
#include "runtime/cpu/cpu_kernel.hpp"
#include "runtime/runner/runner.hpp"
#include "src/emit/cpu.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

using testing::HasSubstr;

class CpuLoops : public testing::Test {
 protected:
  struct Case {
    std::string_view body;
    std::string_view sign;  // Of the schedule, in the emitted text.
  };

  void SetUp() override {
    if (const auto reason = runtime::why_unavailable(Engine::Cpu)) GTEST_SKIP() << reason->message;
  }

  static std::string text_for(ir::Kernel kernel, std::size_t lane_axis) {
    constexpr int register_bytes = 64 * 32;
    const std::optional<schedule::Phases> phases =
        schedule::cut_into_phases(kernel, lane_axis, register_bytes);
    const std::string text =
        phases ? emit::emit_cpu(kernel, *phases).text
               : emit::emit_cpu(kernel, ir::schedule_for_cpu(kernel, lane_axis, register_bytes),
                                std::vector<bool>(kernel.arrays.size()))
                     .text;
    return text.substr(text.rfind("static void"));
  }

  static void expect_interpreters_outcome(const Trial& trial, const ir::Kernel& kernel) {
    const std::string outcome = trial.outcome(kernel, [&](const runtime::Call& call) {
      cpu::Layout layout;
      cpu::find_layout(kernel, call, layout);
      cpu::CpuKernel(kernel, layout).run(call, {nullptr, std::nullopt});
    });
    // They are too long to print.
    EXPECT_TRUE(outcome == trial.outcome(trial.typed())) << outcome.substr(0, 200);
  }

  static void expect_of_grids(std::string_view size, std::initializer_list<std::string_view> calls,
                              std::initializer_list<Case> cases) {
    for (const auto& [body, sign] : cases) {
      for (const std::string_view words : calls) {
        SCOPED_TRACE(fmt::format("{} with {}", body, words));
        const Trial trial(kernel_file(size, "$p, $q, $out", body), words);
        const ir::Kernel kernel = trial.optimised();
        if (words == *calls.begin()) {
          EXPECT_THAT(text_for(kernel, trial.shape().grid.size() - 1), HasSubstr(sign));
        }
        expect_interpreters_outcome(trial, kernel);
      }
    }
  }
};

constexpr std::string_view product = "_tile[";
constexpr std::string_view sweep = "pc::in_scratch";
constexpr std::string_view window = "_window[";

TEST_F(CpuLoops, ProductsHaveTheInterpretersBits) {
  expect_of_grids(
      "size => 'out'",
      {"p:d=random:141x141 q:d=random:141x141 out:d=random:37x53",
       "p:f=random:11x11 q:f=random:11x11 out:f=random:3x9"},
      {{"my $s = $out->[$x][$y] * 1.2; $s += 1.5 * $p->[$x][$_] * $q->[$_][$y] for 0 .. $#$p; $out->[$x][$y] "
        "= $s;",
        product},
       {"return if $y > $x; my $s = 0; $s += $p->[$x][$_] * $p->[$y][$_] for 0 .. $#$p; $out->[$x][$y] = $s;",
        product},
       {"if ($y >= $x) { my $s = 0; $s -= $p->[$_][$x] * $q->[$_][$y] for $x + 1 .. $#$p; $out->[$x][$y] += "
        "$s }",
        product},
       {"my ($s, $t) = (0, 1); for my $k ($y .. $#$p) { $s += $p->[$x][$k] * $q->[$y][$k]; $t += "
        "$p->[$x][$k] } "
        "$out->[$x][$y] = $s - $t;",
        product},
       {"my $s = 0; $s += $p->[$x][$_] * $q->[$_][$y] for 0 .. ($x < $y ? $x : $y); my $t = $s; "
        "$t -= $q->[$_][$x] * $p->[$y][$_] * $s for 2 .. $#$p; $out->[$x][$y] = $s * $t;",
        product},
       {"my ($s, $at) = (9, -1); for my $k (0 .. $#$p) { my $via = $p->[$x][$k] + $q->[$k][$y]; "
        "if ($via < $s) { $s = $via; $at = $k } } $out->[$x][$y] = $s + $at;",
        product},
       {"my $s = 0; $s += $p->[$x][$#$p - $_] * $q->[$_][$y + 1] * $q->[0][$_] for 0 .. $#$p; "
        "die 'early' if $x == 2 && $y > 6; $out->[$x][$y] = $s;",
        product}});
}

TEST_F(CpuLoops, ProductsSpanSeveralBlocks) {
  expect_of_grids(
      "size => 'out'", {"p:d=random:2x205x19 q:d=random:19x211 out:d=zeros:2x205x211"},
      {{"my $s = 0; $s += $p->[$x][$y][$_] * $q->[$_][$z] for 0 .. $#$q; $out->[$x][$y][$z] = $s;",
        product}});
}

TEST_F(CpuLoops, WalksDownColumnsAreSwept) {
  expect_of_grids(
      "size => 'q'",
      {"p:d=random:27x1061 q:d=random:1061 out:d=random:27x1061",
       "p:f=random:3x5 q:f=random:5 out:f=random:3x5"},
      {{"my $s = 0; $s += $p->[$_][$x] * $q->[$_] for 0 .. $#$p; $out->[0][$x] = $s;", sweep},
       {"my $s = 0; $s += $p->[$_][$x] for 0 .. $#$p; $out->[$_][$x] -= $s * $q->[$x] for 0 .. $#$p;", sweep},
       {"my $s = 1; for my $k (reverse 0 .. $#$p) { $out->[$k][$x] = $s = $s / 2 + $p->[$k][$x] }", sweep},
       {"for my $k ($x - 3 .. $#$p) { next if $k < 0; return if $p->[$k][$x] > 0.95; $out->[$k][$x] = $k } "
        "$out->[0][$x] = 7;",
        sweep},
       {"$out->[$_][$x] = $p->[$_][$x] / ($_ + $x - 40) for 0 .. $#$p;", sweep}});
}

TEST_F(CpuLoops, WalksAlongRowsGoThroughWindows) {
  expect_of_grids(
      "size => 'q'",
      {"p:d=random:53x77 q:d=random:53 out:d=random:53x77",
       "p:f=random:32x65 q:f=random:32 out:f=random:32x65",
       "p:C=random:17x3 q:d=random:17 out:d=random:17x3"},
      {{"my $s = 0; $s += $p->[$x][$_] * $q->[$x] for 0 .. $#{$p->[0]}; $out->[$x][0] = $s;", window},
       {"my $s = 0; $s += $p->[$x][$_] for 0 .. ($x < $#{$p->[0]} ? $x : $#{$p->[0]}); $out->[$x][0] = $s;",
        window},
       {"$out->[$x][$_] = $out->[$x][$_ - 1] / 2 + $p->[$x][$_] - $p->[$x][$_ - 1] for 1 .. $#{$p->[0]};",
        window},
       {"for my $k (reverse 0 .. $#{$p->[0]} - 1) { $out->[$x][$k] = $out->[$x][$k + 1] / 3 + $p->[$x][$k] }",
        window},
       {"return if $x % 5 == 1; $out->[$x][$_] = $p->[$x][$_] / ($_ + $x + 1) for 0 .. $#{$p->[0]};", window},
       {"$out->[$x][$_] = $p->[$x][$_] / ($_ - $x - 40) for 0 .. $#{$p->[0]};", window},
       {"for my $k (0 .. $#{$p->[0]}) { last if $p->[$x][$k] > 0.99; $out->[$x][$k] += $out->[$x][0] }",
        window}});
}

TEST_F(CpuLoops, RunsMayGoDownMemoryAndStartInsideALine) {
  expect_of_grids("size => 'q'",
                  {"p:d=random:5x203 q:d=random:5x201 out:d=random:5x203",
                   "p:f=random:5x203 q:f=random:5x201 out:f=random:5x203",
                   "p:C=random:5x203 q:d=random:5x201 out:s=zeros:5x203"},
                  {{"$out->[$x][$y + 1] = $p->[$x][$y] + $p->[$x][$y + 2];", "pc::lanes_before_line"},
                   {"$out->[$x][200 - $y] = $p->[$x][202 - $y] + $p->[$x][$y] if $y % 7;", "-1>("}});
}

TEST_F(CpuLoops, CoarseCellsRunWithoutLanes) {
  for (const std::string_view body :
       {"$out->[$x][$_] = $p->[$x][$_] * $q->[$x] + $out->[$x][$_] for 0 .. $#{$p->[0]};",
        "$out->[$x][$_] = $out->[$x][$_ - 1] + $q->[$x] for 1 .. $#{$p->[0]};",
        "my $s = 0; $s += $p->[$x][$_] * $p->[0][$_] for 0 .. $#{$p->[0]}; $out->[$x][0] = $s;",
        "$out->[$x][$_] = $p->[$x][$_] / ($_ - 1500 + $x) for 0 .. $#{$p->[0]};"}) {
    SCOPED_TRACE(body);
    const Trial trial(kernel_file("size => 'q'", "$p, $q, $out", body),
                      "p:d=random:5x2103 q:d=random:5 out:d=random:5x2103");
    ir::Kernel kernel = trial.optimised();
    kernel.has_coarse_cells = true;
    EXPECT_THAT(text_for(kernel, 0), testing::Not(HasSubstr("pc::Lanes")));
    expect_interpreters_outcome(trial, kernel);
  }
}

// Among the terms are ties, sums that change sign or binade all the time, and numbers that are not finite.
TEST_F(CpuLoops, SerialSumsKeepTheirOrder) {
  for (const std::string_view term :
       {"$p->[$_]", "$p->[$_] - 0.5", "$p->[$_] * $p->[$#$p - $_] * 1e-9",
        "($p->[$_] > 0.99 ? 2**-53 : 2**-52)", "($p->[$_] > 0.9995 ? 9**9**9 : $p->[$_])", "$p->[$_] * 1e305",
        "$p->[$_] * 1e-320"}) {
    SCOPED_TRACE(term);
    const Trial trial(
        kernel_file("size => 'q'", "$p, $q, $out",
                    fmt::format("my $s = $q->[$x]; $s -= {} for 0 .. $#$p; $out->[$x] = $s;", term)),
        "p:d=random:9001 q:d=[0,1.75,-1.25,1,4000.1,-1e-310,1e300] out:d=zeros:7");
    ir::Kernel kernel = trial.optimised();
    kernel.has_coarse_cells = true;
    if (!term.starts_with('(')) {
      EXPECT_THAT(text_for(kernel, 0), HasSubstr("pc::OrderedAdder"));
    }
    expect_interpreters_outcome(trial, kernel);
  }
}

TEST(Boxes, OfBlocksCoverEachCellOnceAndFitTheSchedule) {
  const std::vector<std::int64_t> grid{2, 210, 437};
  for (const std::optional<std::size_t> band_axis : {std::optional<std::size_t>{}, {1}}) {
    for (const std::int64_t wanted : {1, 7, 64, 100'000}) {
      const cpu::Boxes boxes(grid, {.lane_axis = 2, .band_axis = band_axis, .band = 96, .most_lanes = 96},
                             wanted);
      std::int64_t cells = 0;
      for (std::int64_t number = 0; number < boxes.count(); ++number) {
        const runtime::Box box = boxes[number];
        EXPECT_LE(std::max(box.end[1] - box.first[1], box.end[2] - box.first[2]), 96);
        cells += (box.end[0] - box.first[0]) * (box.end[1] - box.first[1]) * (box.end[2] - box.first[2]);
      }
      EXPECT_EQ(cells, 2 * 210 * 437);
      EXPECT_GE(boxes.count(), std::min<std::int64_t>(wanted, 64));
    }
  }
}

}  // namespace
}  // namespace percuda::tests
