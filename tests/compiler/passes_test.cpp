#include <gmock/gmock.h>

#include "src/ir/print.hpp"
#include "src/ir/types.hpp"
#include "src/passes/hoist_loads.hpp"
#include "src/schedule/pace_loops.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

using ir::Op;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view usual_call = "in:i=iota:8 n=8 out:d=zeros:8";

Trial trial_of(std::string_view body, std::string_view words = usual_call) {
  return {kernel_file("size => 'out'", "$in, $n, $out", body), words};
}

std::string optimised_text(std::string_view body, std::string_view words = usual_call) {
  return to_string(trial_of(body, words).optimised());
}

int widest_integers(const ir::Kernel& kernel) {
  int bits = 32;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      if (!ir::is_integer(expr->type) || expr->as<ir::Constant>() ||
          expr->primitive() == ir::Primitive::I32) {
        return;
      }
      bits = std::max(bits, expr->primitive() == ir::Primitive::I128 ? 128 : 64);
    });
  });
  return bits;
}

TEST(Passes, LeaveTheBenchmarksWithNoCheckAndNoWideVariable) {
  for (const std::string name : {"mandelbrot", "matmul", "saxpy", "stencil", "transpose"}) {
    const KernelFile file("bench/kernels/" + name + ".pl");
    const Trial trial(file.text, file.calls.at(0), {.precision = Precision::Single, .fast = true});
    const ir::Kernel optimised = trial.optimised();
    SCOPED_TRACE(to_string(optimised));
    EXPECT_GT(count_statements<ir::Check>(trial.typed()), 0);
    EXPECT_EQ(count_statements<ir::Check>(optimised), 0);
    EXPECT_EQ(count_statements<ir::Update>(optimised), 0);
    EXPECT_EQ(count_operations(optimised, Op::FromEnd), 0);
    EXPECT_THAT(to_string(optimised), Not(HasSubstr(": i64")));
    EXPECT_EQ(ir::index_type(optimised), ir::Primitive::I32);
    EXPECT_EQ(count_operations(Trial(file.text, file.calls.at(0)).optimised(), Op::InBounds), 0);
  }
}

TEST(Passes, CheckAFixedDivisorOnceOnEachPath) {
  const auto checks = [](std::string_view body) {
    return count_statements<ir::Check>(trial_of(body).optimised());
  };
  EXPECT_EQ(checks("$out->[$x] = $in->[1 % @$in] + $in->[2 % @$in]"), 1);
  EXPECT_EQ(checks("$out->[$x] = $x / @$in + $x / @$out"), 2);
  EXPECT_EQ(checks("$out->[$x] = 1 / @$in; $out->[$x] += 2 / @$in if $x"), 1);
  EXPECT_EQ(checks("$out->[$x] = 1 / @$in if $x; $out->[$x] += 2 / @$in"), 2);
}

TEST(Passes, DropTheTestOfAFractionOnlyIfItsPartsBoundIt) {
  const auto checks = [](const std::string& value) {
    const Trial trial = trial_of("$out->[$x] = " + value, "in:C=iota:8 n=8 out:C=zeros:8");
    return count_statements<ir::Check>(trial.optimised());
  };
  EXPECT_EQ(checks("int(0.299 * $in->[$x] + 0.701 * $in->[$x])"), 0);
  EXPECT_EQ(checks("255 / ($in->[$x] + 1.0)"), 0);
  EXPECT_EQ(checks("int(0.299 * $in->[$x] + 0.705 * $in->[$x])"), 1);
  EXPECT_EQ(checks("0.5 * $in->[$x] - 1"), 1);
  EXPECT_GT(checks("1 / ($in->[$x] - 0.5 * $in->[0])"), 1);
}

TEST(Passes, HoistOnlyLoadsThatEveryTripMakesAlike) {
  const auto hoists = [](const std::string& trip) {
    ir::Kernel kernel =
        trial_of("my $s = 0.5; for my $k (1 .. $n) { " + trip + " } $out->[$x] = $s").optimised();
    const std::string before = to_string(kernel);
    ir::hoist_loads(kernel);
    return to_string(kernel) != before;
  };
  EXPECT_TRUE(hoists("$s = $s / 2 + $in->[$x]"));
  EXPECT_FALSE(hoists("$s = $s / 2 + $in->[$k - 1]"));
  EXPECT_FALSE(hoists("$s = $k > 2 ? $in->[$x] : $s"));
  EXPECT_FALSE(hoists("$s += $out->[$x]; $out->[$x] = $s"));
}

TEST(Passes, PaceCountingLoopsWithNoChangeOfResult) {
  const auto loops_in = [](const ir::Kernel& kernel) {
    return count_statements<ir::Loop>(kernel) + count_statements<ir::For>(kernel);
  };
  for (const std::string loop :
       {"for my $k ($x - 3 .. $n) { next if $k % 7 == 0; $s += $k; last if $k == 128 * $x }",
        "my $k = $x; while ($k <= $n && $s < 90000 * $x) { $s += $k; $k++ } $s *= $k;"}) {
    for (const std::string trips : {"0", "127", "128", "512", "1100"}) {
      const Trial trial =
          trial_of("my $s = 0.5;" + loop + "$out->[$x] = $s", "in=0 n=" + trips + " out:d=zeros:8");
      ir::Kernel paced = trial.optimised();
      schedule::pace_loops(paced);
      EXPECT_EQ(loops_in(paced), 2) << loop;
      EXPECT_EQ(trial.outcome(paced), trial.outcome(trial.typed())) << loop << trips;
    }
  }
}

TEST(Passes, HoistAnIndexCheckOnlyWhereItCannotFail) {
  struct Row {
    std::string_view body;
    std::string_view safe_call;
    std::string_view unsafe_call;  // Just one step further.
  };
  const std::string_view short_input = "in:i=iota:7 n=8 out:d=zeros:8";
  const std::string_view larger_n = "in:i=iota:8 n=9 out:d=zeros:8";
  for (const Row& row : std::initializer_list<Row>{
           {"$out->[$x] = 1 + $in->[$x];", usual_call, short_input},
           {"$out->[$x] = 1 + $in->[-1 - $x];", usual_call, short_input},
           {"$out->[$x] = 1 + $in->[$n - 1 - $x];", usual_call, larger_n},
           {"$out->[$x] = 1 + $in->[(3 * $x + 5) % $n];", usual_call, larger_n},
           {"$out->[$x] = 1 + $in->[$x * $n];", "in:i=iota:15 n=2 out:d=zeros:8",
            "in:i=iota:14 n=2 out:d=zeros:8"},
           {"$out->[$x] = 1 + $in->[int($x / 2)];", "in:i=iota:4 n=0 out:d=zeros:8",
            "in:i=iota:4 n=0 out:d=zeros:9"},
           {"$out->[$x] = 1 + $in->[$x + 1] if $x + 1 < $n;", usual_call, larger_n},
           {"$out->[$x] = $x < $n - 1 ? 1 + $in->[$x + 1] : 0;", usual_call, larger_n},
           {"return if $x == $n - 1; $out->[$x] = 1 + $in->[$x + 1];", usual_call,
            "in:i=iota:8 n=7 out:d=zeros:8"},
           {"$out->[$x] += $in->[$_] for 0 .. $n - 1;", usual_call, larger_n},
           {"for (my $k = 0; $k < $n; $k += 2) { $out->[$x] += $in->[$k] }", usual_call, larger_n},
           {"for (my $k = $n - 1; $k >= 0; $k--) { $out->[$x] += $in->[$k] }", usual_call, larger_n},
       }) {
    SCOPED_TRACE(row.body);
    const Trial safe = trial_of(row.body, row.safe_call);
    EXPECT_EQ(count_operations(safe.optimised(), Op::InBounds), 0) << to_string(safe.optimised());
    EXPECT_EQ(safe.outcome(safe.optimised()), safe.outcome(safe.typed()));
    const Trial unsafe = trial_of(row.body, row.unsafe_call);
    EXPECT_THAT(unsafe.outcome(unsafe.optimised()), HasSubstr("is out of range for $in"));
    EXPECT_EQ(unsafe.outcome(unsafe.optimised()), unsafe.outcome(unsafe.typed()));
  }
}

TEST(Passes, KeepTheCheckOfAnIndexThatComesOfData) {
  const std::string_view body = "$out->[$x] = 1 + $in->[$in->[$x]];";
  EXPECT_EQ(count_operations(trial_of(body).optimised(), Op::InBounds), 1);
  // A byte cannot pass the end of 256 elements.
  EXPECT_EQ(count_operations(trial_of(body, "in:C=iota:256 n=0 out:d=zeros:8").optimised(), Op::InBounds), 0);
  EXPECT_EQ(count_operations(trial_of(body, "in:C=iota:255 n=0 out:d=zeros:8").optimised(), Op::InBounds), 1);
}

TEST(Passes, APreconditionThatFailsIsNoError) {
  const Trial trial =
      trial_of("$out->[$x] = $in->[$x] ? 1 + $in->[$x + 1] : -1;", "in:i=[4,5,0] n=0 out:d=zeros:3");
  EXPECT_THAT(trial.holding(trial.plan()), testing::Contains(false));
  EXPECT_EQ(trial.outcome(trial.optimised()), "out=[6,1,-1] ");
}

TEST(Passes, ReplaceAnOperationOnlyWhereRangesAllow) {
  struct Row {
    Op op;
    std::string_view needless;
    std::string_view needed;
  };
  for (const Row& row : std::initializer_list<Row>{
           {Op::MultiplyFits, "$out->[$x] = $in->[$x] * $in->[0];",
            "$out->[$x] = $in->[$x] * $in->[0] * $n;"},
           {Op::AddFits, "my $i = 0; $i++ while $i < $in->[$x]; $out->[$x] = $i;",
            "my $i = 0; $i++ while $i != $in->[$x]; $out->[$x] = $i;"},
           {Op::NotEqual, "$out->[$x] = $n / ($x + 1);", "$out->[$x] = $n / $x;"},
           {Op::Modulo, "$out->[$x] = $x % 3;", "$out->[$x] = ($x - 1) % 3;"},
           {Op::WholeRatio, "$out->[$x] = int($n / 3);", "$out->[$x] = int($n * $n / 3);"},
           {Op::WrapMultiply, "use integer; $out->[$x] = $n * $n;",
            "use integer; $out->[$x] = $n * $n * $n;"},
           {Op::FromEnd, "$out->[$x] = $in->[-1];", "$out->[$x] = $in->[$x - 1];"},
           {Op::InBounds, "my @w = (0, 1, 2); $w[0] = 1; $out->[$x] = $w[$w[$x % 3] % 3];",
            "my @w = (0, 1, 2); $w[0] = $n; $out->[$x] = $w[$w[$x % 3]];"},
       }) {
    const Trial plain = trial_of(row.needless);
    EXPECT_GT(count_operations(plain.typed(), row.op), 0) << row.needless;
    EXPECT_EQ(count_operations(plain.optimised(), row.op), 0) << row.needless;
    EXPECT_GT(count_operations(trial_of(row.needed).optimised(), row.op), 0) << row.needed;
  }
}

TEST(Passes, NarrowIntegersAsFarAsTheirRangesAllow) {
  for (const auto& [body, bits] : std::initializer_list<std::pair<std::string_view, int>>{
           {"$out->[$x] = $x + $n;", 32},
           {"$out->[$x] = $x + $n + $n;", 64},
           {"$out->[$x] = $x >> 2 & 255;", 32},
           {"$out->[$x] = ($x * 2654435761 ^ $x) >> 7;", 64},
           {"$out->[$x] = ~$x + $n;", 128},
       }) {
    EXPECT_EQ(widest_integers(trial_of(body).optimised()), bits) << optimised_text(body);
  }
  EXPECT_EQ(widest_integers(trial_of("$out->[$x] = $x;", "in=0 n=0 out:C=zeros:1073741824").optimised()), 64);
}

TEST(Passes, ExpandOnlyTheUpdatesThatNoOtherCellShares) {
  EXPECT_EQ(count_statements<ir::Update>(trial_of("$out->[$x] += 2;").typed()), 1);
  EXPECT_EQ(count_statements<ir::Update>(trial_of("$out->[$x] += 2;").optimised()), 0);
  EXPECT_EQ(count_statements<ir::Update>(trial_of("$out->[$x % 2] += 2;").optimised()), 1);
}

TEST(Passes, PruneWhatHasNoEffectButNotWhatMayFail) {
  const std::string_view body =
      "my $unused = exp $n; my @w = ($n, 2); $unused += 1 / $n; $out->[$x] = 1 if $x >= 0;";
  const Trial trial = trial_of(body);
  const ir::Kernel pruned = trial.optimised();
  EXPECT_THAT(to_string(pruned), Not(HasSubstr("exp(")));
  EXPECT_EQ(count_statements<ir::Store>(pruned), 1);
  EXPECT_EQ(count_statements<ir::If>(pruned) + count_statements<ir::Region>(pruned), 0);
  const Trial failing = trial_of(body, "in=0 n=0 out:d=zeros:8");
  EXPECT_THAT(failing.outcome(failing.optimised()), HasSubstr("Illegal division by zero"));
}

TEST(Passes, JoinExitsAndKeepTheFirstAsAGuard) {
  const Trial trial = trial_of("my $i = $x; $i++ while $i < @$in && $in->[$i] != 5; $out->[$x] = $i;");
  EXPECT_EQ(count_statements<ir::Leave>(trial.typed()), 2);
  EXPECT_EQ(count_statements<ir::Leave>(trial.optimised()), 1);
  EXPECT_EQ(trial.outcome(trial.optimised()), "out=[5,5,5,5,5,5,8,8] ");
}

TEST(Passes, ForwardAValueButNotPastAChangeToIt) {
  EXPECT_EQ(count_statements<ir::Assign>(trial_of("$out->[$x] = ($in->[$x] + 1) * ($n - 2);").optimised()),
            0);
  const Trial swap = trial_of(
      "my ($p, $q) = ($x, $n); ($p, $q) = ($q, $p) for 1 .. $n;"
      "($in->[$x], $out->[$x]) = ($p, $in->[$x] + $q);",
      "in:i=[10,20] n=3 out:d=zeros:2");
  EXPECT_EQ(swap.outcome(swap.optimised()), "in=[3,3] out=[10,21] ");
}

}  // namespace
}  // namespace percuda::tests
