#include "src/analysis/races.hpp"

#include <gmock/gmock.h>

#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

using ir::Sharing;

Trial on_square(std::string_view body, const Settings& settings = {}) {
  return {kernel_file("size => 'out'", "$out, $in, $n", body), "out:i=zeros:4x4 in:i=[1,1,2,3] n=4",
          settings};
}

std::string proved_race(const Trial& trial) {
  return error_of([&] { ir::refuse_provable_races(trial.typed(), trial.shape()); });
}

TEST(Races, SharingFollowsTheSubscripts) {
  for (const auto& [body, sharing] : std::initializer_list<std::pair<std::string_view, Sharing>>{
           {"$out->[$x][$y] = $out->[$x][$y] ? 1 : 2;", Sharing::Disjoint},
           {"$out->[$y][$x]++;", Sharing::Disjoint},
           {"my ($row, $j) = ($out->[$x], $y); $row->[$j] = 1;", Sharing::Disjoint},
           {"$out->[$x][0] += $y; $out->[0][$y]--;", Sharing::Updated},
           {"$out->[0][0] = max($out->[0][0], $x);", Sharing::Updated},
           {"$out->[0][0] = $x if $x < $out->[0][0];", Sharing::Updated},
           {"$out->[$x][0] += $y; $out->[0][$y] |= 1;", Sharing::Unproved},
           {"$out->[0][0] += $out->[1][1];", Sharing::Unproved},
           {"$out->[$x][$y] = $out->[$y][$x];", Sharing::Unproved},
           {"$out->[$x][$x] = 1;", Sharing::Unproved},
           {"my $j = $y; $j = 0 if $n; $out->[$x][$j] = 1;", Sharing::Unproved},
           {"my $row = $n ? $out->[$x] : $out->[0]; $row->[$y] = 1;", Sharing::Unproved},
       }) {
    EXPECT_EQ(on_square(body).typed().arrays.at(0).sharing, sharing) << body;
  }
}

TEST(Races, AreProvedWithBothCellsAndTheElement) {
  for (const auto& [body, error] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"$out->[$x][0] = $y;",
            "3:1: race: the cell ($x = 0, $y = 1) writes $out->[0][0], which the cell ($x = 0, $y = 0) "
            "writes"},
           {"$out->[$x][$y] = 1 + $out->[$x - 1][$y];",
            "3:22: race: the cell ($x = 1, $y = 0) reads $out->[0][0], which the cell ($x = 0, $y = 0) "
            "writes"},
           {"$out->[1][$_] = $x for 2 .. $n - 1;",
            "3:1: race: the cell ($x = 0, $y = 1) writes $out->[1][2], which the cell ($x = 0, $y = 0) "
            "writes"},
           {"$out->[0][0] += 1; $out->[0][0] *= 2;",
            "3:1: race: the cell ($x = 0, $y = 1) updates $out->[0][0], which the cell ($x = 0, $y = 0) "
            "writes"},
       }) {
    EXPECT_EQ(proved_race(on_square(body)), error);
    EXPECT_EQ(proved_race(on_square(body, {.parallel = false})), "");
  }
}

TEST(Races, AreNotClaimedOfCellsThatKeepApart) {
  for (const std::string_view body :
       {"$out->[3 - $x][$n - 1 - $y] = 1;", "$out->[$x][0] = 1 if $y == 0;",
        "$out->[0][0] = 1 if $in->[$x] + $y == 6;", "return if $in->[$x] + $y < 6; $out->[0][0] = 1;"}) {
    const Trial trial = on_square(body);
    EXPECT_EQ(trial.typed().arrays.at(0).sharing, Sharing::Unproved) << body;
    EXPECT_EQ(proved_race(trial), "") << body;
    EXPECT_THAT(trial.outcome(trial.typed()), testing::StartsWith("out="));
  }
}

TEST(Races, ThatDependOnDataAreLeftToTheInterpreter) {
  const Trial trial = on_square("$out->[$in->[$x]][$y] = 1;");
  EXPECT_EQ(proved_race(trial), "");
  EXPECT_THAT(trial.outcome(trial.typed()),
              testing::StartsWith("k.pl:3:1: error: race: the cell ($x = 1, $y = 0) writes $out->[1][0]"));
}

TEST(Races, ProofGivesUpOnALoopWithoutEnd) {
  std::string body = "while (1) {";
  for (int line = 0; line < 60; ++line) body += "$out->[$x][3 - $y] = $n;";
  EXPECT_EQ(proved_race(on_square(body + "}")), "");
}

}  // namespace
}  // namespace percuda::tests
