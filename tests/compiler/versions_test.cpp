// What `use VERSION` and `use builtin` change. The expected values are those of perl 5.40.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

// The list's three values for `$n = 2.5`, or the error. The list is on line 3, from column 10.
std::string list_under(std::string_view preamble, std::string_view list, std::string_view inside = "") {
  std::string result;
  const std::string error = error_of([&] {
    const Trial trial(
        fmt::format("use PerCUDA; {}\nsub k :Kernel(size => 1) ($n, $out) {{ {}\n@$out = ({});\n}}\n",
                    preamble, inside, list),
        "n=2.5 out=[0,0,0]");
    result = trial.outcome(trial.typed());
  });
  return error + result;
}

TEST(Versions, TheBundleOf540HasTheNumericBuiltins) {
  for (const char* bundle :
       {"use v5.40;", "use 5.040;", "use 5.40.1;", "use v5.42;", "use builtin ':5.40';"}) {
    EXPECT_EQ(list_under(bundle, "floor(-$n), ceil($n), true + false"), "out=[-3,3,1] ") << bundle;
  }
  EXPECT_EQ(list_under("use v5.36;", "floor($n), 0, 0"),
            "3:10: Undefined subroutine &floor: it is not declared or imported here");
}

TEST(Versions, InfinityAndNanAreImportedByName) {
  EXPECT_EQ(list_under("use builtin qw(inf nan);", "inf > 1e307 * $n, nan != nan, -inf < -builtin::inf / 2"),
            "out=[1,1,0] ");
  EXPECT_EQ(list_under("use v5.40;", "inf(), 0, 0"),
            "3:10: Undefined subroutine &inf: it is not declared or imported here");
}

TEST(Versions, FloorIsAUnaryOperatorUnlikeThatOfPosix) {
  EXPECT_EQ(list_under("use v5.40;", "floor $n * 3, floor $n < 2.25, true / 2"), "out=[7,1,0.5] ");
  EXPECT_EQ(list_under("use v5.40; use POSIX;", "0, 0, floor $n < 2.25"), "out=[0,0,1] ");
  EXPECT_EQ(list_under("{ use v5.40; } use POSIX;", "0, 0, floor $n < 2.25"), "out=[0,0,0] ");
}

TEST(Versions, AnImportHoldsToTheEndOfItsBlock) {
  EXPECT_EQ(list_under("sub ceil { 7 }", "$p, ceil($n), 0", "my $p = do { use builtin 'ceil'; ceil $n };"),
            "out=[3,7,0] ");
}

TEST(Versions, OnlyALaterSubReplacesABuiltin) {
  EXPECT_EQ(list_under("sub ceil { 7 } use v5.40; sub early { floor $_[0] } sub floor { 8 }",
                       "ceil($n), early($n), floor($n)"),
            "out=[3,2,8] ");
}

TEST(Versions, TheOtherBuiltinsAreRefusedByName) {
  for (const char* name : {"trim", "refaddr", "weaken", "is_weak", "is_tainted"}) {
    const std::string list = fmt::format("{} $n, 0, 0", name);
    const std::string refusal = fmt::format("3:10: not supported: `builtin::{}`", name);
    EXPECT_EQ(list_under("use v5.40;", list), refusal);
    EXPECT_EQ(list_under("", list, "use v5.40;"), refusal);
  }
}

TEST(Versions, ExclusiveOrRanksWithOr) {
  EXPECT_EQ(list_under("use v5.40;", "$n ^^ 0, $n || 0 ^^ 1, $n ^^ 1 && 0"), "out=[1,0,1] ");
  EXPECT_EQ(list_under("use v5.42;", "$p, $q, 0", "my ($p, $q) = ($n, 0); $p ^^= 1; $q ^^= $n;"),
            "out=[0,1,0] ");
}

TEST(Versions, StrictComesWith512) {
  for (const char* lax : {"use 5.008;", "use v5.8;", "use v5.10;", "use 5.010001;"}) {
    EXPECT_EQ(list_under(lax, "$typo // 4, 0, 0"), "out=[4,0,0] ") << lax;
  }
  EXPECT_EQ(list_under("use v5.12;", "$typo // 4, 0, 0"),
            "3:10: unknown variable: $typo is not declared here");
}

}  // namespace
}  // namespace percuda::tests
