// Data on its way in and out, through the command line.

#include <fmt/core.h>

#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

class DataFiles : public InFolder {
 protected:
  DataFiles() { put_kernel("sub same :Kernel ($v) { return $v }"); }

  static std::string run(std::string_view arguments) {
    return fmt::format("percudac run k.pl --engine interp {}", arguments);
  }

  // The JSON of the value that the kernel gets.
  std::string read(std::string_view argument) const {
    const std::string output = output_of(run(argument));
    constexpr std::string_view start = R"({"return":[)";
    return output.starts_with(start) ? output.substr(start.size(), output.size() - start.size() - 3) : output;
  }
};

TEST_F(DataFiles, WhateverIsSavedReadsBack) {
  for (const std::string_view file : {"a.json", "a.csv", "a.tsv", "a.txt", "a.npy"}) {
    for (const std::string_view data :
         {"[]", "[1e18,0.5]", "[[1e18],[0.5]]", "[[1.125,20],[2.375,7]]", "[-7]"}) {
      const std::string given = read(fmt::format("'{}'", data));
      const bool keeps_rank = data != "[[1e18],[0.5]]" || file == "a.json" || file == "a.npy";
      output_of(run(fmt::format("'{}' --save return={}", data, file)));
      EXPECT_EQ(read(file), keeps_rank ? given : "[1000000000000000000,0.5]") << file;
    }
  }
  output_of(run(R"('{"a":[1e18],"b":[0.5]}' --save return=a.json)"));
  EXPECT_EQ(contents("a.json"), "{\"a\":[1e+18],\"b\":[0.5]}\n");
}

TEST_F(DataFiles, WhatWouldNotReadBackIsNotSaved) {
  EXPECT_THAT(error_of(run("[[],[]] --save return=a.csv"), 1), HasSubstr("but the array has shape 2x0"));
  put_kernel(R"(sub bytes :Kernel () { return "caf\xE9" })");
  EXPECT_THAT(error_of(run("--save return=a.json"), 1), HasSubstr("which is not UTF-8"));
}

TEST_F(DataFiles, FilesOfTheFirstReleaseOpenWhole) {
  const std::vector<std::array<std::string_view, 3>> files{
      {"a.json", "[1000000000000000000,0.5]\n", "[1000000000000000000,0.5]"},
      {"a.json", "[[1000000000000000000,null],[0.5]]\n", "[[1000000000000000000,null],[0.5]]"},
      {"a.csv", "", "[]"},
      {"a.csv", "0,1,2\n3,4,5\n", "[[0,1,2],[3,4,5]]"},
      {"a.csv", "1,234\n255,128\n", "[[1,234],[255,128]]"},
      {"a.csv", "null,null\nNaN,-Inf\n", R"([[null,null],["NaN","-Inf"]])"},
      {"a.txt", "2020\t2021\n1.125\t7\n", "[[2020,2021],[1.125,7]]"},
  };
  for (const auto& [name, text, data] : files) {
    put(name, text);
    EXPECT_EQ(shell(run(name)).out, fmt::format("{{\"return\":[{}]}}\n", data));
  }
}

TEST_F(DataFiles, JsonMayHaveTheBareWordsThatPythonWrites) {
  put("a.json", R"({"NaN \" null": [NaN, null, -Infinity, Infinity, "NaN"]})");
  EXPECT_EQ(read("a.json"), R"({"NaN \" null":["NaN",null,"-Inf","Inf","NaN"]})");
}

TEST_F(DataFiles, ColumnsAreChosenByName) {
  put("a.csv", "Sales, 2024\n,shop,Price (EUR),count,note\n0,\"a, b\",1.5,3,\n1,c; d,2,4,late\n");
  EXPECT_EQ(read("a.csv:count"), "[3,4]");
  EXPECT_EQ(read("'v:f=a.csv:count,price (eur)'"), "[[3,1.5],[4,2]]");
  EXPECT_THAT(error_of(run("a.csv:cont"), 1),
              HasSubstr("a.csv: it has no column 'cont'\nhelp: did you mean 'count'?"));
  EXPECT_THAT(error_of(run("a.csv:shop"), 1), HasSubstr("a.csv: line 3, column 2: 'a, b' is not a number"));
  put("r.txt", "\"a\" \"b\"\n\"1\" 5 6\n");
  EXPECT_EQ(read("r.txt:b"), "[6]");
  put("numpy.txt", "# a b\n5 6\n7 8\n");
  EXPECT_EQ(read("numpy.txt:b"), "[6,8]");
}

TEST_F(DataFiles, AnNpzGivesItsOnlyArrayOrTheNamedOne) {
  ASSERT_EQ(shell("cp $SOURCE/tests/percudac/data/*.npz .").status, 0);
  EXPECT_EQ(read("one_array.npz"), "[[1,2]]");
  EXPECT_EQ(read("width_and_mass.npz:mass"), "[0.5]");
  EXPECT_THAT(error_of(run("width_and_mass.npz"), 1), HasSubstr("it holds 2 arrays: width, mass"));
  EXPECT_THAT(error_of(run("width_and_mass.npz:mas"), 1), HasSubstr("did you mean 'mass'?"));
  std::string damaged = contents("one_array.npz");
  damaged[damaged.find('\n') + 1] ^= 1;
  put("damaged.npz", damaged);
  EXPECT_THAT(error_of(run("damaged.npz"), 1), HasSubstr("damaged.npz: its member 'arr_0.npy' is damaged"));
}

TEST_F(DataFiles, RandomNumbersFillTheirRange) {
  put_kernel(
      "use List::Util qw(min max); sub ends :Kernel ($v) { return [int(min @$v), int(max @$v), scalar grep { "
      "$_ != int } @$v] }");
  EXPECT_EQ(read("random:500:-1..6"), "[-1,6,0]");
  EXPECT_EQ(read("v:C=random:500:250..255"), "[250,255,0]");
  EXPECT_EQ(read("random:500:2.0..6"), "[2,5,500]");
  EXPECT_EQ(read("v:f=random:500:2..6"), "[2,5,500]");
  EXPECT_THAT(error_of(run("random:5:6..1"), 1), HasSubstr("there is nothing to draw from the range '6..1'"));
  EXPECT_THAT(error_of(run("v:f16=random:5:0..100000"), 1),
              HasSubstr("type 'f16' cannot hold the range '0..100000'"));
  EXPECT_THAT(error_of(run("v:f=random:5:1.0..1.00000001"), 1), HasSubstr("type 'f' cannot hold the range"));
  EXPECT_THAT(error_of(run("v:C=random:5:0..256"), 1), HasSubstr("256 does not fit type 'C'"));
}

TEST_F(DataFiles, AnErrorQuotesOnlyAWindowOfALongLine) {
  const std::string blanks(5000, ' ');
  put("a.json", "[[1]," + blanks + "oops]");
  EXPECT_THAT(error_of(run("a.json"), 1),
              AllOf(HasSubstr("line 1, column 5006"), ::testing::SizeIs(::testing::Lt(400))));
  put_kernel(fmt::format("sub f :Kernel () {{{0}$oops{0}}}", blanks));
  EXPECT_THAT(error_of(run(""), 1),
              AllOf(StartsWith("k.pl:3:5019: error: "),
                    HasSubstr(fmt::format("    3 | ...{0:60}$oops{0:55}...\n      | {0:63}^~~~~\n", ""))));
}

}  // namespace
}  // namespace percuda::cli
