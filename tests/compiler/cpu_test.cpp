#include <gmock/gmock.h>

#include "runtime/cpu/boxes.hpp"
#include "runtime/runner/runner.hpp"
#include "src/emit/cpu.hpp"
#include "src/passes/gpu_schedule.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

constexpr int avx512_register_bytes = 64 * 32;

Trial benchmark_trial(const std::string& name) {
  const KernelFile file("bench/kernels/" + name + ".pl");
  return {file.text, file.calls.at(0)};
}

ir::CpuSchedule cpu_schedule_of(const Trial& trial) {
  ir::Kernel kernel = trial.optimised();
  return ir::schedule_for_cpu(kernel, trial.shape().grid.size() - 1, avx512_register_bytes);
}

TEST(Schedules, FollowHowIndicesDependOnTheGrid) {
  struct Row {
    std::string name;
    bool has_band;
    int jammed_rows;
    int block_width;
  };
  for (const Row& row :
       {Row{"saxpy", false, 1, 128}, Row{"stencil", false, 1, 128}, Row{"mandelbrot", false, 1, 8},
        Row{"transpose", true, 1, 8}, Row{"matmul", true, 8, 32}}) {
    SCOPED_TRACE(row.name);
    const Trial trial = benchmark_trial(row.name);
    const ir::CpuSchedule schedule = cpu_schedule_of(trial);
    EXPECT_EQ(schedule.lane_axis, trial.shape().grid.size() - 1);
    EXPECT_EQ(schedule.band_axis.has_value(), row.has_band);
    EXPECT_EQ(schedule.jammed_rows, row.jammed_rows);
    EXPECT_EQ(ir::schedule_for_gpu(trial.optimised()).width, row.block_width);
  }
}

TEST(Schedules, JamNoRowsThatMayFailOrPartWays) {
  for (const std::string_view body :
       {"my $s = 0; $s += $p->[$x][$_] / $p->[$_][$y] for 0 .. 3; $out->[$x][$y] = $s;",
        "my $s = 0; $s += $p->[$_][$y] for 0 .. $x; $out->[$x][$y] = $s;"}) {
    const Trial trial(kernel_file("size => 'out'", "$p, $out", body), "p:d=iota:4x4 out:d=zeros:4x4");
    EXPECT_EQ(cpu_schedule_of(trial).jammed_rows, 1) << body;
  }
}

TEST(Gangs, BlendOnlyWhatAWaitingLaneStillNeeds) {
  const Trial trial = benchmark_trial("mandelbrot");
  ir::Kernel kernel = trial.optimised();
  const ir::CpuSchedule schedule = ir::schedule_for_cpu(kernel, 1, avx512_register_bytes);
  const std::string text = emit::emit_cpu(kernel, schedule, {false}).text;
  EXPECT_THAT(text, testing::HasSubstr("i = pc::select<int>(on,"));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("zr = pc::select")));
  EXPECT_THAT(text, testing::HasSubstr("double ci{};"));
}

TEST(Boxes, CoverEachCellOnceInWholeGangsAndBands) {
  const std::vector<std::int64_t> grid{3, 70, 45};
  for (const std::int64_t wanted : {1, 7, 100, 100'000}) {
    const cpu::Boxes boxes(grid, {.lane_axis = 2, .band_axis = 1, .band = 32, .jammed_rows = 8}, wanted);
    std::vector<int> visits(3 * 70 * 45);
    for (std::int64_t number = 0; number < boxes.count(); ++number) {
      const runtime::Box box = boxes[number];
      EXPECT_EQ(box.first[1] % 8 + box.first[2] % ir::gang_size, 0);
      for (std::int64_t row = 0; row < (box.end[0] - box.first[0]) * 70; ++row) {
        if (row % 70 < box.first[1] || row % 70 >= box.end[1]) continue;
        for (std::int64_t z = box.first[2]; z < box.end[2]; ++z)
          ++visits.at((box.first[0] * 70 + row) * 45 + z);
      }
    }
    EXPECT_THAT(visits, testing::Each(1)) << wanted;
  }
}

struct EngineRow {
  std::string_view body;
  std::string_view words;
};

// Grids that span several gangs, bands and threads, and fill none of them evenly.
TEST(CpuEngine, AgreesWithTheInterpreterOnLargeOddGrids) {
  if (const auto reason = runtime::why_unavailable(Engine::Cpu)) GTEST_SKIP() << reason->message;
  constexpr std::string_view matrices = "p:f=random:67x67 out:f=random:67x53";
  constexpr std::string_view counts = "p:C=random:301x203 out:i=iota:7";
  const std::initializer_list<EngineRow> rows{
      {"my $s = 0; $s += $p->[$x][$_] * $p->[$_][$y] for 0 .. $#$p; $out->[$x][$y] += $s / 3;", matrices},
      {"my $s = 9; $s = min($s, $p->[$x][$_] + $p->[$_][$y]) for 0 .. $#$p; $out->[$x][$y] = $s if $y % 3;",
       matrices},
      {"$out->[$x][$y] = $p->[$y][$x] - $p->[$x][-1 - $y];", matrices},
      {"my $s = 0; for my $k ($y .. $x) { next if $p->[$k][$y] > 0.8; last if $s > 9; $s += $p->[$x][$k] } "
       "$out->[$x][$y] = $s;",
       matrices},
      {"my @t = (0) x 4; $t[$p->[$x][$_] * 4] += $_ for 0 .. $y; $out->[$x][$y] = $t[$y % 4] - $t[1];",
       matrices},
      {"$out->[$x][$y] = $y > 40 ? sqrt(60 - $x - $y / 50) : log(61 - $x);", matrices},
      {"return if $x == 2 || $y == 15 || 32 == $y || $y < 2 || $y > $x; $out->[$x][$y] = $p->[$x][$y - 2];",
       matrices},
      {"return if $y <= 16 || $y >= 47; $out->[$x][$y] = 1;", matrices},
      {"$out->[$x][$y] = $p->[$x][$y] + $x;", "p:d=random:999x3 out:d=zeros:999x3"},
      {"$out->[$p->[$x][$y] % 7] += $p->[$x][$y] - 100;", counts},
      {"$out->[$y % 7] = max($out->[$y % 7], $p->[$x][$y] * $x);", counts},
      {"$out->[$y % 7] ^= $p->[$x][$y];", counts},
      {"$out->[$y % 7] *= $p->[$x][$y] % 2 ? -1 : 1;", counts},
      {"$out->[$p->[$x][$y] * 300 + $y % 2]++;", "p:C=random:301x203 out:S=zeros:77000"},
  };
  for (const EngineRow& row : rows) {
    const std::string_view size = row.words == matrices ? "size => 'out'" : "size => 'p'";
    runtime::Runner runner("k.pl", kernel_file(size, "$p, $out", row.body), "", {});
    const std::vector<runtime::Argument> given = arguments_from(row.words);
    const auto outcome = [&](Engine engine) {
      std::vector<runtime::Argument> arguments{given[0], std::get<runtime::ArrayPtr>(given[1])->copy()};
      const std::string error = error_of([&] { runner.run(arguments, {}, {.engine = engine}); });
      return error.empty() ? text_of(arguments.back()) : error;
    };
    EXPECT_EQ(outcome(Engine::Cpu), outcome(Engine::Interp)) << row.body;
  }
}

TEST(CpuEngine, FindsThatATotalDoesNotFitThoughEachThreadsPartDoes) {
  if (const auto reason = runtime::why_unavailable(Engine::Cpu)) GTEST_SKIP() << reason->message;
  runtime::Runner runner("k.pl", kernel_file("size => [65536]", "$out", "$out->[0]++;"), "", {});
  std::vector<runtime::Argument> arguments = arguments_from("out:S=[0]");
  EXPECT_THAT(error_of([&] { runner.run(arguments, {}, {.engine = Engine::Cpu}); }),
              testing::MatchesRegex("3:1: .*65536 does not fit type 'S'.*"));
}

}  // namespace
}  // namespace percuda::tests
