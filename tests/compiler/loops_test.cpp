#include <gmock/gmock.h>

#include <array>

#include "runtime/jit/jit.hpp"
#include "runtime/runner/runner.hpp"
#include "src/driver/cost_model.hpp"
#include "src/parallel/parallelise.hpp"
#include "src/passes/fetch_arrays.hpp"
#include "src/support/text.hpp"
#include "tests/common/environment.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string plain_file(std::string_view body, std::string_view options = "") {
  return "use v5.36; use List::Util qw(max sum first);\nsub k :Kernel" + std::string(options) +
         " ($v, $w, $n) {\n" + std::string(body) + "\nreturn }";
}

// Of the first loop.
std::string verdict_on(std::string_view body, std::string_view words = "", std::string_view options = "") {
  const Explanation found =
      runtime::Runner("k.pl", plain_file(body, options), "", {}).explain(arguments_from(words));
  const ExplainedLoop& loop = found.loops.at(0);
  return (loop.parallel ? "parallel: " : "serial: ") + loop.reason + " | " + joined(loop.details, " | ");
}

TEST(Verdicts, GiveTheReasonInTheUsersNames) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"$v->[$_] = $v->[$_ - 1] / 2 for 1 .. $n;",
       "serial: each iteration needs $v[...] from the one before"},
      {"$v->[$_] = $v->[$_ + 2] for 1 .. $n;",
       "serial: line 3 writes an element of $v that another iteration reads on line 3"},
      {"$v->[$w->[$_]] = $_ for 0 .. $n;",
       "it runs again serially if two iterations turn out to store to one element of $v"},
      {"my $s = 1; $s = $s * 3 % 7 for @$v; return $s;",
       "serial: each iteration needs $s from the one before: line 3 assigns it"},
      {"my $s = 1; for (@$v) { $s += $_; $s *= 2 } return $s;",
       "serial: each iteration needs $s from the one before"},
      {"my $s = 0; for (@$v) { $s += $_ if $s < 9 } return $s;",
       "serial: what an iteration adds to $s depends on its value so far"},
      {"my $t = 0; for (@$v) { $t += 0.1; $_ = $t; $t += 0.2 }",
       "serial: each iteration needs $t from the one before: line 3 reads it"},
      {"$n /= 2 while $n > 1; return $n;", "serial: its iterations cannot be counted before it starts"},
      {"say $_ for @$v;", "serial: it prints"},
      {"my @w = (1); push @w, $w[-1] + $_ for @$v; return @w;", "serial: it looks at @w while it adds to it"},
      {"my @w = @$w; shift @w for 1 .. $n; return @w;", "serial: it moves or drops elements of @w"},
      {"my $s = 0; for (@$v) { $s += $_; last if $s > 9 } return $s;",
       "serial: whether it ends depends on what it has done so far"},
      {"my $s = 0; $s += $_ for @$v; return $s;", "parallel: its iterations are independent; $s is a sum"},
      {"$w->[$_]++ for @$v;", "it only combines values into $w"},
      {"my $s = 0; $_ = $s += $_ for @$v;", "$s is a prefix sum"},
      {"my $s = 0; $w->[$_] = $s += $v->[$_] for 0 .. $n;", "go straight from one array into the other"},
      {"$v->[$_] += $v->[$_ - 1] for 1 .. $n;", "go straight from one array into the other"},
      {"my $k = 0; for (@$v) { $w->[$k++] = $_ if $_ > 1 }",
       "parallel: its iterations are independent; $k is a prefix sum"},
      {"$v->[$_ + $w] = $v->[$_] for 0 .. $n;",
       "tested before the launch: that different iterations touch different elements of $v"},
      {"for my $i (0 .. $n) { $v->[$i * $w + $_] = 1 for 0 .. 9 }",
       "tested before the launch: that different iterations touch"},
      {"$v->[$_] = 1 for 0 .. $n;\n$w->[$_] = $v->[$_] for 0 .. $n;", "fused with the loop on line 4"},
      {"for (1 .. $n) { $_ /= 2 for @$v }", "the whole nest is reordered"},
      {"while ($n > 1) { $_ /= 2 for @$v; $n /= 2 }", "on a GPU it runs as one kernel"},
  };
  for (const auto& [body, expected] : cases) EXPECT_THAT(verdict_on(body), HasSubstr(expected)) << body;
}

TEST(Verdicts, FollowTheArgumentsAndTheOptions) {
  constexpr std::string_view moving = "$v->[$_ + $w] = $v->[$_] for 0 .. $n;";
  EXPECT_THAT(verdict_on(moving, "v=iota:99 w=50 n=40"), HasSubstr("parallel: "));
  EXPECT_THAT(verdict_on(moving, "v=iota:99 w=40 n=40"), HasSubstr("serial: "));
  EXPECT_THAT(verdict_on("$v->[$_] /= $v->[$_ - 1] for 1 .. $n;", "v=[1,2] w=0 n=1"), HasSubstr("serial: "));
  EXPECT_THAT(verdict_on("$_++ for @$v;", "", "(parallel => 0)"),
              HasSubstr("serial: the kernel has `parallel => 0`"));
}

TEST(Verdicts, KeepApartLoopsThatNeedEachOthersCells) {
  for (const std::string_view second :
       {"$w->[$_] = $v->[$_ + 1] for 0 .. $n;", "$w->[$_] = $s for 0 .. $n;"}) {
    EXPECT_THAT(verdict_on("my $s = 0; $s += $v->[$_] = $_ for 0 .. $n;" + std::string(second)),
                Not(HasSubstr("fused")))
        << second;
  }
}

TEST(Verdicts, KeepTheCellsOfAScanThatDoesMore) {
  for (const std::string_view body : {"$w->[$_] = $s += 2 * $v->[$_]", "$w->[2 * $_] = $s += $v->[$_]",
                                      "my $ratio = 1 / $v->[$_]; $w->[$_] = $s += $v->[$_]"}) {
    const std::string verdict = verdict_on("my $s = 0; for (0 .. $n) {" + std::string(body) + "}");
    EXPECT_THAT(verdict, testing::AllOf(HasSubstr("prefix sum"), Not(HasSubstr("straight")))) << body;
  }
}

TEST(Verdicts, NameEachStageOfAChainOnItsOwnLine) {
  const std::string text = plain_file("return sum\nmap { 2 * $_ }\ngrep { $_ > 1 }\n@$v;");
  std::vector<int> lines;
  for (const ExplainedLoop& loop : runtime::Runner("k.pl", text, "", {}).explain({}).loops)
    lines.push_back(loop.location.line);
  EXPECT_THAT(lines, testing::ElementsAre(3, 4, 5));
}

Forecast forecast_for(std::string_view body, std::string_view words, std::string_view card) {
  return runtime::Runner("k.pl", plain_file(body), "", {})
      .explain(arguments_from(words), {}, card)
      .forecast.value();
}

TEST(Forecasts, KnowTheWorkAndTheCardsRateInDoubles) {
  constexpr std::string_view heavy =
      "for my $i (0 .. $#$v) { my $x = $i; $x = sin($x) / 3 for 1 .. $n; $v->[$i] = $x }";
  const Forecast large = forecast_for(heavy, "v:d=zeros:1000000 w=0 n=100000", "h100");
  EXPECT_EQ(large.card, "H100");
  EXPECT_EQ(large.cells, 1e6);
  EXPECT_EQ(large.first_call_on_gpu, 1);
  EXPECT_LT(large.cells_to_gain, large.cells_to_repay);
  EXPECT_LT(large.cells_to_repay, large.cells);
  EXPECT_GT(forecast_for(heavy, "v:d=zeros:1000000 w=0 n=100000", "RTX 4090").gpu_seconds,
            8 * large.gpu_seconds);
  EXPECT_EQ(forecast_for(heavy, "v:d=zeros:100 w=0 n=1", "").first_call_on_gpu, std::nullopt);
  EXPECT_EQ(forecast_for("$v->[$_] /= $v->[$_ - 1] for 1 .. $n;", "v:d=zeros:99 w=0 n=98", "").cells, 0);
  EXPECT_THAT([&] { forecast_for(heavy, "v:d=zeros:9 w=0 n=1", "Voodoo"); },
              testing::ThrowsMessage<Error>(HasSubstr("no card is known as")));
}

TEST(CostModel, LetsRepeatedCallsRepayTheStartOfCuda) {
  const cost::Machine machine{.threads = 4};
  const auto first_call_on_gpu = [&](double operations) {
    const cost::Job job{{.instructions = operations, .nests = 1, .cells = 1e6}};
    cost::History history;
    int calls = 0;
    while (calls < 1000 && !cost::repays_gpu(job, machine, history, calls)) ++calls;
    return calls;
  };
  EXPECT_EQ(first_call_on_gpu(1e11), 0);
  EXPECT_EQ(first_call_on_gpu(4e9), 1);
  EXPECT_THAT(first_call_on_gpu(1e9), testing::AllOf(testing::Gt(10), testing::Lt(100)));
  EXPECT_EQ(first_call_on_gpu(1e5), 1000);
}

// Each array that the host code fetches outside the serial loops of its offloads.
int fetches_outside_offloads(std::string_view body) {
  const Program program("k.pl", plain_file(body), "", {});
  runtime::Binding binding(program, arguments_from("v:d=iota:9 w:d=iota:9 n=8"), {});
  ir::Kernel kernel = parallel::parallelise(binding.specialise(), false).host;
  ir::fetch_arrays(kernel);
  return static_cast<int>(std::ranges::count_if(kernel.body, [](const ir::Stmt& stmt) {
    return stmt.as<ir::Perform>() && stmt.as<ir::Perform>()->routine == ir::Routine::Fetch;
  }));
}

TEST(Offloads, LeaveTypedArraysAloneUntilSerialCodeNeedsThem) {
  EXPECT_EQ(fetches_outside_offloads("$v->[$_] = $w->[$_] for 0 .. $n; $n = @$v;"), 0);
  EXPECT_EQ(fetches_outside_offloads("$v->[$_] = $w->[$_] for 0 .. $n; $v->[0] = 1;"), 1);
}

// The kernel files show that the answers are right; this shows that they are the grids' answers.
TEST(Offloads, AreTakenWhereTheyAreSafe) {
  if (jit::why_unavailable()) GTEST_SKIP() << "there is no cpu engine";
  const auto loops_run = [](const std::string& file, std::size_t call) {
    const KernelFile kernel("kernels/loops/" + file);
    std::vector<runtime::Argument> arguments = arguments_from(kernel.calls.at(call));
    return runtime::Runner(file, kernel.text, "", {})
        .run(arguments, {}, {.engine = Engine::Cpu})
        .parallel_loops;
  };
  EXPECT_EQ(loops_run("searches.pl", 0), 0);
  const ScopedVariable eager("PERCUDA_ALWAYS_PARALLEL", "1");
  EXPECT_EQ(loops_run("searches.pl", 0), 3);
  EXPECT_EQ(loops_run("typed_in_place.pl", 0), 2);
  EXPECT_EQ(loops_run("typed_in_place.pl", 1), 1);
  EXPECT_EQ(loops_run("sorts.pl", 0), 3);
  EXPECT_GE(loops_run("records.pl", 0), 1);
  EXPECT_EQ(loops_run("inner_totals.pl", 0), 4);
  for (const char* file :
       {"objects_in_iteration.pl", "own_sort.pl", "sums_by_key.pl", "own_shuffle.pl", "recursion_queens.pl"})
    EXPECT_GE(loops_run(file, 0), 1) << file;
  EXPECT_EQ(loops_run("own_hashes.pl", 1), 2);
}

TEST(Offloads, TellApartBorrowedArraysThatOverlap) {
  if (jit::why_unavailable()) GTEST_SKIP() << "there is no cpu engine";
  const ScopedVariable eager("PERCUDA_ALWAYS_PARALLEL", "1");
  runtime::Runner runner(
      "k.pl",
      kernel_file("", "$v, $w, $out", "$out->[$_] = $w->[$_] - $v->[$_ % @$v] for 0 .. $#$w; return;"), "",
      {});
  std::array<std::int64_t, 5> squares{0, 1, 4, 9, 16};
  const auto part = [&](std::size_t first, std::int64_t length) {
    const runtime::HostLoan loan{reinterpret_cast<std::byte*>(&squares[first]), false};
    return std::make_shared<runtime::Array>(Storage::I64, runtime::Shape{length}, loan);
  };
  const auto differences = [&](const runtime::ArrayPtr& v, const runtime::ArrayPtr& w) {
    std::vector<runtime::Argument> arguments{v, w, arguments_from("out:q=zeros:4").front()};
    runner.run(arguments, {}, {.engine = Engine::Cpu});
    return text_of(arguments[2]);
  };
  EXPECT_EQ(differences(part(0, 4), part(1, 4)), "[1,3,5,7]");
  EXPECT_EQ(differences(part(0, 2), part(0, 4)), "[0,0,4,8]");

  runtime::Runner chooser("k.pl", kernel_file("", "$v, $w", "return $w;"), "", {});
  std::vector<runtime::Argument> both{part(0, 2), part(0, 4)};
  EXPECT_THAT(
      [&] { chooser.run(both, {}, {.engine = Engine::Cpu}); },
      testing::ThrowsMessage<Error>(testing::HasSubstr("alias: the kernel returns one of two arrays")));
}

}  // namespace
}  // namespace percuda::tests
