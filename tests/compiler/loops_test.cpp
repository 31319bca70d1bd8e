#include <gmock/gmock.h>

#include <array>

#include "runtime/jit/jit.hpp"
#include "runtime/runner/runner.hpp"
#include "src/loops/offers.hpp"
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
       "serial: $v->[$_], which one trip writes, is $v->[$_ - 1], which another reads"},
      {"$v->[$w->[$_]] = $_ for 0 .. $n;",
       "serial: $v->[$w->[$_]], which it writes, may be the same element"},
      {"my $s = 1; $s = $s * 3 % 7 for @$v;",
       "serial: each trip needs $s from the one before: line 3 assigns it"},
      {"my $s = 1; for (@$v) { $s += $_; $s *= 2 }",
       "serial: it combines values into $s in more than one way"},
      {"my $s = 0; for (@$v) { $s += $_ if $s < 9 }",
       "serial: what a trip adds depends on the value of $s so far"},
      {"my $t = 0; for (@$v) { $_ = $t; $t += 0.1 }", "serial: each trip needs $t from the one before"},
      {"$n /= 2 while $n > 1;",
       "serial: its trips cannot be counted before it starts: each decides on `$n > 1`"},
      {"say $_ for @$v;", "serial: it prints"},
      {"push @$w, $w->[-1] + $_ for @$v;", "serial: it looks at $w while it adds to it"},
      {"shift @$w for 1 .. $n;", "serial: it moves or drops elements of $w"},
      {"for (0 .. $n) { my $p = $_ % 2 ? $v : $w; $p->[$_] = 1 }", "serial: which array $p is may change"},
      {"for my $k (@$v) { my $d = $k; $d >>= 1 while $d != 1; last if $k > 9 }",
       "serial: finding where it ends would run"},
      {"my $s = 0; $s += $_ for @$v;", "parallel: its trips are independent; $s is a sum"},
      {"$w->[$_]++ for @$v;", "its updates of $w may come in any order"},
      {"my $s = 0; $_ = $s += $_ for @$v;", "$s is a prefix sum"},
      {"my $s = 0; $w->[$_] = $s += $v->[$_] for 0 .. $n;", "go straight from one array into the other"},
      {"$v->[$_] += $v->[$_ - 1] for 1 .. $n;", "go straight from one array into the other"},
      {"$v->[$_] = $w->[$_] for 0 .. $n;", "tested before the launch: that it uses $v under no other name"},
      {"$v->[$_ + $w] = $v->[$_] for 0 .. $n;",
       "tested before the launch: that the subscripts of different trips do not meet"},
      {"$v->[$_] = 1 for 0 .. $n;\n$w->[$_] = $v->[$_] for 0 .. $n;", "fused with the loop on line 4"},
      {"for (1 .. $n) { $_ /= 2 for @$v }", "on a GPU it runs as one kernel"},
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
       {"$w->[$_] = $v->[$_ + 1] for 0 .. $n;", "$w->[$_] = $s for 0 .. $n;", "$w->[$_] = 1 for 1 .. $n;"}) {
    EXPECT_THAT(verdict_on("my $s = 0; $s += $v->[$_] = $_ for 0 .. $n;" + std::string(second)),
                Not(HasSubstr("fused")))
        << second;
  }
}

TEST(Verdicts, KeepTheCellsOfAScanThatDoesMore) {
  for (const std::string_view trip : {"$w->[$_] = $s += 2 * $v->[$_]", "$w->[2 * $_] = $s += $v->[$_]",
                                      "my $ratio = 1 / $v->[$_]; $w->[$_] = $s += $v->[$_]"}) {
    const std::string verdict = verdict_on("my $s = 0; for (0 .. $n) {" + std::string(trip) + "}");
    EXPECT_THAT(verdict, testing::AllOf(HasSubstr("prefix sum"), Not(HasSubstr("straight")))) << trip;
  }
}

TEST(Verdicts, NameEachStageOfAChainOnItsOwnLine) {
  const std::string text = plain_file("$n = sum\nmap { 2 * $_ }\ngrep { $_ > 1 }\n@$v;");
  std::vector<int> lines;
  for (const ExplainedLoop& loop : runtime::Runner("k.pl", text, "", {}).explain({}).loops)
    lines.push_back(loop.location.line);
  EXPECT_THAT(lines, testing::ElementsAre(3, 4, 5));
}

// Each array that the host code fetches outside the serial loops of its offers.
int fetches_outside_offers(std::string_view body) {
  const Program program("k.pl", plain_file(body), "", {});
  const runtime::Binding binding(program, arguments_from("v:d=iota:9 w:d=iota:9 n=8"), {});
  const core::Kernel host = loops::make_offers(program.core(), {}).host;
  ir::Kernel kernel = Program::specialise(host, binding.signature());
  ir::fetch_arrays(kernel);
  return static_cast<int>(std::ranges::count_if(kernel.body, [](const ir::Stmt& stmt) {
    return stmt.as<ir::Perform>() && stmt.as<ir::Perform>()->routine == ir::Routine::Fetch;
  }));
}

TEST(Offers, LeaveTypedArraysAloneUntilSerialCodeNeedsThem) {
  EXPECT_EQ(fetches_outside_offers("$v->[$_] = $w->[$_] for 0 .. $n; $n = @$v;"), 0);
  EXPECT_EQ(fetches_outside_offers("$v->[$_] = $w->[$_] for 0 .. $n; $v->[0] = 1;"), 1);
}

// The kernel files show that the answers are right; this shows that they are the grids' answers.
TEST(Offers, AreTakenWhereTheyAreSafe) {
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
  EXPECT_EQ(loops_run("searches.pl", 0), 2);
  EXPECT_EQ(loops_run("typed_in_place.pl", 0), 2);
  EXPECT_EQ(loops_run("typed_in_place.pl", 1), 1);
  EXPECT_EQ(loops_run("sorts.pl", 0), 3);
}

TEST(Offers, TellApartBorrowedArraysThatOverlap) {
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
