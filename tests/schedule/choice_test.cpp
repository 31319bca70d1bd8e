// That each transformation fires where it should, and only there. The arrays are zeros, and take no memory.

#include <gmock/gmock.h>

#include "src/emit/cuda.hpp"
#include "src/schedule/demands.hpp"
#include "tests/schedule/each_schedule.hpp"

namespace percuda::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view squares = "a:f=zeros:4096x4096 b:f=zeros:4096x4096 out:f=zeros:4096x4096 n=4096";
constexpr std::string_view odd_planes =
    "a:f=zeros:4093x4093 b:f=zeros:4093x4093 out:f=zeros:4093x4093 n=4093";
constexpr std::string_view vectors = "a:f=zeros:1000003 b:f=zeros:1000003 out:f=zeros:1000003 n=3";
constexpr std::string_view matrix_and_vectors = "a:d=zeros:8000x8000 b:d=zeros:8000 out:d=zeros:8000 n=0.5";
constexpr std::string_view product =
    "my $s = 0; $s += $a->[$x][$_] * $b->[$_][$y] for 0 .. $n - 1; $out->[$x][$y] = $s;";
constexpr std::string_view stencil =
    "return if $x == 0 || $y == $#{$a->[0]}; $out->[$x][$y] = $a->[$x - 1][$y] + $a->[$x][$y + 1];";

Trial trial_of(std::string_view body, std::string_view words) {
  return {kernel_file("size => 'out'", "$a, $b, $out, $n", body), words};
}

schedule::Scheduled chosen(const Trial& trial, schedule::Target target = {}) {
  return schedule::choose(trial.optimised(), trial.shape(), target);
}

// Without the prelude.
std::string function_for(const Trial& trial) {
  const std::string text = emit::emit_cuda(chosen(trial), false).text;
  return text.substr(text.rfind("extern \"C\""));
}

struct Expectation {
  std::string_view body;
  std::string_view words;
  std::string_view schedule;
  std::string_view text;
};

TEST(Choice, FollowsHowIndicesDependOnTheGrid) {
  const std::vector<Expectation> expectations{
      {product, squares, "tiles of 64 by 128 cells",
       "pc::Stream<float, double, int, 128, 8, 8, 8, true, true>"},
      {product, odd_planes, "tiles of", "pc::Stream<float, double"},
      {product, "a:f=zeros:600x600 b:f=zeros:600x600 out:f=zeros:600x600 n=600", "tiles of 64 by 64", ""},
      {"my $s = 9e9; for (my $k = 1; $k < $n; $k++) { $s = min($s, $a->[$k][$x] + $b->[$y][$k]) } "
       "$out->[$x][$y] = exp $s;",
       squares, "tiles of", "s_result_of"},
      {"$out->[$x][$y] += $a->[$x][$_] * $b->[$_][$y] for 0 .. $n - 1;", squares, "tiles of",
       "out_element_of"},
      {"my $s = 0; $s += 1 / ($a->[$_] - $a->[$x]) for 0 .. $#$a; $out->[$x] = $s;", vectors,
       "tiles of 256 cells", "has_failed"},
      // The tiles could read past the end, where a check fails.
      {product, "a:f=zeros:4096x4096 b:f=zeros:4000x4096 out:f=zeros:4096x4096 n=4096", "tiles of",
       ", false>"},
      {"my $s = 0; $s += $a->[$x][$_] * $b->[$_][$y] for 0 .. $x; $out->[$x][$y] = $s;", squares, "tiles of",
       "pc::share_trips<"},
      {"my $s = 0; $s += $n * $a->[$x][$_] * $b->[$_][$y] for 0 .. $#$b; $out->[$x][$y] = $s;",
       "a:d=zeros:1200x1400 b:d=zeros:1400x1300 out:d=zeros:1200x1300 n=1.5", "tiles of 40 by 64",
       "a_stream.publish(0, [&]"},
      {"my $s = 0; $s += $a->[$x][$_] * $b->[$_] for 0 .. $#$b; $out->[$x] = $s;", matrix_and_vectors,
       "walks of 16 cells", "s = s + term;"},
      {"my $s = 0; $s += $a->[$_][$x] * $b->[$_] for 0 .. $#$b; $out->[$x] = $s;",
       "a:d=zeros:900x700 b:d=zeros:900 out:d=zeros:1 n=0", "walks of one cell", "s = s + term;"},
      {"$a->[$x][$_] += $n * $a->[$x][$_ - 1] for 1 .. $#$b;", matrix_and_vectors, "walks of",
       "a_earlier = a_stored;"},
      {"$out->[$x] += $n * $a->[$x];", vectors, "4 cells for each thread", "pc::Window<float, 1, 4, 4>"},
      {stencil, squares, "2 by 4 cells for each thread", "pc::Window<const float, 3, 8, 4>"},
      {stencil, odd_planes, "8 by 1 cells for each thread", "pc::Window<const float, 9, 2, 1>"},
      {"$out->[$x][$y] = $a->[$x][$y];", odd_planes, "1 by 4 cells for each thread", ") & 3)"},
      {"$out->[$x][$y] = $a->[$y][$x];", odd_planes, "4 by 1 cells for each thread", "a_tile[64][32 + 1]"},
      {"$out->[$x][$y] = $a->[($x + 1) % $n][max($y - 1, 0)];", squares, "wide loads",
       "a_near[row][column + 3]"},
      {"$out->[$x][$y] = max($a->[$x][$y][0], $a->[$x][$y][2]);",
       "a:C=zeros:4096x4096x3 b=0 out:C=zeros:4096x4096 n=0", "2 by 16 cells",
       "pc::Window<const pc::u8, 2, 48, 16>"},
      {"$out->[$x] = sqrt $a->[$x];", vectors, "4 cells for each thread", "if (!has_failed)"},
      {"$out->[$x] = $a->[$x] / 9;", vectors, "", "pc::divide_by_constant("},
      {"my ($v, $i) = ($x / $y, 0); $v = $v * $v - 1 while $i++ < $n && $v * $v < 4; $out->[$x][$y] = $i;",
       "a=0 b=0 out:l=zeros:999x999 n=99", "warps on a multiprocessor", "pc::is_below("},
  };
  for (const auto& [body, words, description, text] : expectations) {
    SCOPED_TRACE(testing::Message() << body << " with " << words);
    const Trial trial = trial_of(body, words);
    EXPECT_THAT(describe(chosen(trial).schedule), HasSubstr(description));
    EXPECT_THAT(function_for(trial), HasSubstr(text));
  }
}

TEST(Choice, KeepsOneCellForEachThreadWhereMoreWouldBeWrongOrSlow) {
  const std::vector<Expectation> expectations{
      {product, "a:f=zeros:20x20 b:f=zeros:20x20 out:f=zeros:20x20 n=20"},
      // A trip may load what any earlier one has stored.
      {"$a->[$x][$_] += $a->[$x][int($_ / 2)] for 1 .. $#$b;", matrix_and_vectors},
      {"my $s = 0; for (0 .. $n - 1) { last if $s > 9; $s += $a->[$x][$_] * $b->[$_][$y] } $out->[$x][$y] = "
       "$s;",
       squares},
      // After a failed check, the subscript could be anything.
      {"my $s = 0; $s += $b->[ $a->[$_] ] for 0 .. $#$a; $out->[$x] = $s;", vectors},
      // The cells that do nothing would store old values over those of the next row.
      {"return if $y > $#{$a->[0]}; $a->[$x][$y] += $b->[$x][$_] * $b->[$_][$y] for 0 .. $n - 1;",
       "a:f=zeros:999x500 b:f=zeros:999x999 out:f=zeros:600x600 n=600"},
      {"$out->[$x % 9] += $a->[$x];", vectors},
  };
  for (const Expectation& expectation : expectations) {
    EXPECT_EQ(chosen(trial_of(expectation.body, expectation.words)).schedule.kind,
              schedule::Schedule::Kind::Cells)
        << expectation.body;
  }
}

TEST(Choice, GivesAProcessorPlainLoops) {
  const auto on_processor = [](std::string_view body, std::string_view words) {
    const Trial trial = trial_of(body, words);
    return describe(
        schedule::choose(trial.optimised(), trial.shape(), {.multiprocessors = 4, .is_processor = true})
            .schedule);
  };
  EXPECT_EQ(on_processor(stencil, squares), "strips of 4096 cells, one for each work-item");
  EXPECT_EQ(on_processor("$out->[$x][$y] = $x;", "a=0 b=0 out:f=zeros:99999x3 n=0"),
            "strips of 1024 by 4 cells, one for each work-item");
  EXPECT_THAT(on_processor(product, squares), HasSubstr("tiles of"));
  // Only strips run their cells in perl's order.
  EXPECT_THAT(on_processor(std::string(product) + " die if $x == 3; $s /= 2 while $s != 1;", squares),
              HasSubstr("strips of"));
}

TEST(Choice, TakesNoWideLoadsFromArraysThatStartAnywhere) {
  const Trial trial = trial_of(stencil, squares);
  const ir::Kernel kernel = trial.optimised();
  for (const schedule::Schedule& candidate :
       schedule::candidates(kernel, trial.shape(), {.is_aligned = false})) {
    EXPECT_EQ(candidate.columns, 1);
  }
}

TEST(Choice, KnowsWhichOtherCallsItSuits) {
  const schedule::Scheduled patches = chosen(trial_of(stencil, squares));
  EXPECT_TRUE(
      patches.suits(trial_of(stencil, "a:f=zeros:99x64 b:f=zeros:1x1 out:f=zeros:99x64 n=0").shape()));
  EXPECT_FALSE(patches.suits(trial_of(stencil, odd_planes).shape()));
  constexpr std::string_view in_place = "$out->[$x][$y] += $a->[$x][$n] * $b->[$_][$y] for 0 .. $#$b;";
  const schedule::Scheduled tiles =
      chosen(trial_of(in_place, "a:f=zeros:999x999 b:f=zeros:999x999 out:f=zeros:999x999 n=0"));
  EXPECT_TRUE(tiles.suits(trial_of(in_place, "a:f=zeros:9x9 b:f=zeros:9x9 out:f=zeros:9x9 n=8").shape()));
  EXPECT_FALSE(tiles.suits(trial_of(in_place, "a:f=zeros:9x9 b:f=zeros:9x9 out:f=zeros:9x9 n=9").shape()));
}

TEST(Choice, UsesTensorCoresOnlyForFastProductsOfDoubles) {
  const auto uses_them = [](std::string_view options, std::string_view body, bool has_them = true) {
    const Trial trial(kernel_file(options, "$a, $b, $out, $n", body), squares);
    return chosen(trial, {.has_tensor_cores = has_them}).schedule.uses_tensor_cores;
  };
  EXPECT_TRUE(uses_them("size => 'out', fast => 1", product));
  EXPECT_FALSE(uses_them("size => 'out', fast => 1", product, false));
  EXPECT_FALSE(uses_them("size => 'out'", product));
  EXPECT_FALSE(uses_them("size => 'out', fast => 1, precision => 'single'", product));
  EXPECT_FALSE(
      uses_them("size => 'out', fast => 1",
                "my $s = 0; $s = $a->[$x][$_] * $b->[$_][$y] - $s for 0 .. $n - 1; $out->[$x][$y] = $s;"));
}

TEST(Choice, LeavesTestsOfBoundariesOutOfTheInterior) {
  const std::string text = function_for(trial_of(stencil, squares));
  EXPECT_THAT(text, HasSubstr("x == 0"));
  EXPECT_THAT(text.substr(text.find(".load(")), Not(HasSubstr("if (")));
}

TEST(Choice, IsListedAfterTheKernelAsItWasWritten) {
  const std::string text =
      emit::list_cuda(trial_of(product, "a:f=zeros:2x2 b:f=zeros:2x2 out:f=zeros:2x2 n=2").plan());
  EXPECT_THAT(text, HasSubstr("void k_kernel("));
  EXPECT_THAT(text, HasSubstr("// Launch blocks of 128 threads, one for each 64 by 128 cells.\n"));
}

TEST(Demands, CountEachArrayOnceAndAFusedPairAsOne) {
  const Trial trial = trial_of(product, "a:f=zeros:2x5 b:f=zeros:5x3 out:d=zeros:2x3 n=5");
  const schedule::Demands demands = schedule::demands_of(trial.optimised(), trial.shape());
  EXPECT_EQ(demands.bytes, 10 * 4 + 15 * 4 + 6 * 8);
  EXPECT_EQ(demands.operations.value().of_doubles, 2 * 3 * 5);
  const Trial open_ended = trial_of("$out->[$x] /= 3 while $out->[$x] > 1;", vectors);
  EXPECT_FALSE(schedule::demands_of(open_ended.optimised(), open_ended.shape()).operations);
}

}  // namespace
}  // namespace percuda::tests
