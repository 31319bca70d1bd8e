#include "tests/syntax/trees.hpp"

namespace percuda::test {
namespace {

TEST(Numbers, EverySpellingHasPerlsValue) {
  expect_tree_of_each("255", {"255", "2_5__5", "0xff", "0XF_F", "0377", "0o377", "0_377", "0b1111_1111"});
  expect_tree_of_each("0", {"0", "00", "0x0"});
  expect_tree_of_each("0.5", {"0.5", ".5", "5e-1", "0.0_5E+1", "0x1p-1", "0x0.8p0", "0b1p-1", "04p-3"});
  expect_tree_of_each("1000.0", {"1e3", "1000.", "1.e3", "1_000.0"});
  expect_trees({
      {"0e0", "0.0"},
      {"18446744073709551615", "18446744073709551615"},
      {"0xFFFF_FFFF_FFFF_FFFF", "18446744073709551615"},
      {"18446744073709551616", "1.8446744073709552e+19"},
      {"0x1_0000_0000_0000_0000", "1.8446744073709552e+19"},
      {"1e999, 1e99999, 1e-99999", "(list Inf Inf 0.0)"},
      {"0xe+1", "(+ 14 1)"},
      {"1..2", "(.. 1 2)"},
  });
}

TEST(Strings, EscapesAreDecoded) {
  expect_trees({
      {R"('a\n\'\\$v')", R"("a\\n'\\$v")"},
      {R"(q{a{b}\}})", R"("a{b}}")"},
      {"q#a#, q #comment\n (b)", R"((list "a" "b"))"},
      {R"("\t\x41\x{42}\103\o{104}\$v\@w\"\n")", R"("\x09ABCD$v@w\"\n")"},
      {R"("", "5$", "a @ b")", R"((list "" "5$" "a @ b"))"},
      {"qw( a\n b )", R"((list "a" "b"))"},
      {"'a\r\nb', \"a\r\nb\"", R"((list "a\nb" "a\nb"))"},
      {"qw(a b)[1]", R"((slice (list "a" "b") 1))"},
  });
}

TEST(Strings, VariablesAreInterpolated) {
  expect_trees({
      {R"("at $x: $v[$x - 1] [2]")", R"((string "at " $x ": " (element @v (- $x 1)) " [2]"))"},
      {R"("$m->[0][1]->x")", R"((string (element (array (element (array $m) 0)) 1) "->x"))"},
      {R"("$$r[0]${$r}[1]")", "(string (element (array $r) 0) (element (array $r) 1))"},
      {R"("${v}[0]")", R"((string $v "[0]"))"},
      {R"(qq<@v @$r[1] $#v>)", R"((string @v " " (slice (array $r) 1) " " (last-index @v)))"},
      {R"("@{[ $v + 1 ]}")", "(string (array (new-array (+ $v 1))))"},
  });
}

TEST(Strings, ATransliterationMayOnlyCount) {
  expect_trees({
      {"$s =~ tr/GCg-i//", R"((count "CGghi" $s))"},
      {R"(y{-a\-\n}{})", R"((count "\n-a"))"},
      {"$s !~ tr/ab/ab/", R"((! (count "ab" $s)))"},
      {R"(tr/\0-`d-\xFF//c)", R"((count "abc"))"},
      {"tr'a-c''", R"((count "-ac"))"},
  });
}

TEST(Strings, SplitTakesOnlyLiteralSeparators) {
  expect_tree_of_each(R"((call split "" $s))", {"split //, $s", "split(m{}, $s)", "split '', $s"});
  expect_tree_of_each(R"((call split "|"))", {R"(split /\|/)", R"(split '\|')", R"(split "\\|")"});
  expect_tree_of_each(R"((call split " "))", {"split ' '", R"(split " ")"});
  expect_tree_of_each(
      R"((call split (unsupported "`split` with a regular expression")))",
      {"split / /", "split '|'", R"(split /\s+/)", "split /a/i", "split /$v/", "split $v", R"(split m|\||)"});
}

}  // namespace
}  // namespace percuda::test
