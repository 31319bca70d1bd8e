#include <gtest/gtest.h>

#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

// Both trees must agree. `$out` has three elements, and the kernel has one cell.
std::string result_of(const std::string& body) {
  std::string result;
  const std::string error = error_of([&] {
    const Trial trial(kernel_file("size => 1", "$n, $out", body), "n=3 out=[0,0,0]");
    result = trial.outcome(trial.typed());
    EXPECT_EQ(trial.outcome(trial.optimised()), result) << body;
  });
  return error + result.substr(0, result.find('\n'));
}

std::string nested(std::string_view before, std::string_view middle, std::string_view after, int depth) {
  std::string text(middle);
  for (int level = 0; level < depth; ++level) text.insert(0, before).append(after);
  return text;
}

// Work that doubled with each level would never end.
TEST(Lowering, TakesDeepNestingInItsStride) {
  constexpr int depth = 40;
  for (const auto& [expression, value] : std::initializer_list<std::pair<std::string, std::string>>{
           {nested("(", "$n", " < $n ? $x : $n + 1)", depth), "4"},
           {nested("max(", "$n", ")", depth), "3"},
           {nested("(0 < ", "$n", " < 5)", depth), "1"},
           {nested("!(", "$n", " && $n || $x)", depth), "1"},
           {nested("($out->[", "$n", "] // 1)", depth), "0"},
           {"sum((0.5 * $n) x 8000)", "12000"},
       }) {
    EXPECT_EQ(result_of("$out->[0] = " + expression + ";"), "out=[" + value + ",0,0] ");
  }
  EXPECT_EQ(result_of(nested("for (0 .. $x) { $n += $_ + 0.5; ", "$out->[0] = $n;", "}", depth)),
            "out=[23,0,0] ");
}

TEST(Lowering, AssignsAListToAWholeArrayOfItsLength) {
  EXPECT_EQ(result_of("@$out = ($n, $out->[0], 0.5);"), "out=[3,0,0.5] ");
  EXPECT_EQ(result_of("@$out = ($n, 1);"),
            "k.pl:3:1: error: not supported: changing an array's length from 3 to 2");
}

TEST(Lowering, RunsBlocksByTurnsOnlyIfThatCannotShow) {
  EXPECT_EQ(result_of("$out->[0] = sum 0, map { $_ * $n++ } 1 .. 2;"), "out=[11,0,0] ");
  EXPECT_EQ(result_of("$out->[0] = sum map { my @w = (1, 2); $w[0] += $_ } grep { $_ != $n } 1 .. 4;"),
            "out=[10,0,0] ");
  for (const std::string call : {"sum map { $n * $_ } grep { ++$n } 1 .. 3", "sum $n, map { ++$n } 1 .. 3",
                                 "List::Util::any { $_ } map { ++$out->[1] } 1 .. 3"}) {
    EXPECT_EQ(
        result_of("$out->[0] = " + call + ";"),
        "3:13: not supported: a side effect where `map` or `grep` feeds another block or a longer list");
  }
}

TEST(Lowering, RefusesWhatItCannotKeepTo) {
  EXPECT_EQ(result_of("while ($n--) { } continue { next if $n }"),
            "3:29: not supported: `next` in a `continue` block");
  EXPECT_EQ(result_of("redo if $n;"), R"(3:1: Can't "redo" outside a loop block)");
  EXPECT_EQ(result_of("my @w = map { (1) x 8000 } 1 .. 8000;"),
            "3:9: not supported: a list or a local array of over 8192 elements");
}

}  // namespace
}  // namespace percuda::tests
