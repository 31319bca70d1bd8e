#include "runtime/data/table.hpp"
#include "src/percudac/data.hpp"

#include "runtime/data/value.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using namespace std::string_view_literals;

TEST(Table, GivesTheCleanResultHoweverItWasSaved) {
  const std::vector<std::string_view> texts{
      "1.5,2\n-3,4000\n",
      "1.5,2\r\n-3,4000",
      "1.5,2\r-3,4000\r",
      "\uFEFF1.5,2\n-3,4000\n",
      " 1.5 , +2\n-3,\t4e3 \n",
      "\"1.5\",\"2\"\n\"-3\",\" 4000\"\n",
      "x1,x2\n1.5,2\n-3,4000\n",
      "2024 results; all sites,\n,\nwidth (mm),\"two\nlines, quoted\"\n1.5,2\n-3,4000\n",
      "\n1.5,2\n\n,\n  \n-3,4000\n\n\n",
      "# it's 5\" wide\n1.5,2\n# 7,8\n-3,4000\n",
      ",1.5,2,\n,-3,4000,,\n",
      "1.5,2\n\"\"\n-3,4000\n",
      "1.5;2\n-3;4000\n",
      "sep=;\na;b\n1,5;2\n-3;4000,000\n",
      "\"1,5\",2\n-3,4000\n",
      "1,5\t2\n-3\t4000\n",
      "1.500000e+00 2.000000e+00\n-3.000000e+00 4.000000e+03\n",
      "# Run 7\nwidth (mm)  \"mass in g\"\n  1.5     2 \n   -3  4000\n",
      "1.5|2\n-3|4000\n",
      "Results for 2024\n1.5 2\n-3 4000\n",
      "Station,17,Oslo\n\na,b\n1.5,2\n-3,4000\n",
      "```csv\n1.5,2\n-3,4000\n```\n",
      "sep=|\n1,5|2\n-3|4000\n",
      "#DATA\n#X,Y\n1.5,2\n-3,4000\n",
      "width,mass\n,kg\n1.5,2\n-3,4000\n",
      "\xFF\xFE\x31\0.\0\x35\0\t\0\x32\0\r\0\n\0-\0\x33\0\t\0\x34\0\x65\0\x33\0"sv,
      "mass,ratio\nkg,-\n1.5,2\n\u22123,4000\n",
  };
  for (const std::string_view text : texts) {
    EXPECT_EQ(describe(read_csv(text, {})), "untyped d [[1.5,2],[-3,4000]]") << text;
  }
}

TEST(Table, NamesTheLineAndTheValueThatItCannotRead) {
  const std::vector<std::pair<std::string_view, std::string>> cases{
      {"1,2\n\n3\n", "ragged rows: line 3 has 1 number, but line 1 has 2"},
      {"a,b\n1,2\n3,4,5\n", "ragged rows: line 3 has 3 numbers, but line 2 has 2"},
      {"1,x2\n3,4\n", "line 1, column 2: 'x2' is not a number"},
      {"mass\nabout 1.5\n2\n", "line 2, column 1: 'about 1.5' may be a heading or a value"},
      {"about 2\n3\n",
       "line 1, column 1: 'about 2' may be a heading or a value\n"
       "help: leave only the number in a value, or put # before a heading"},
      {"mass\n\nApprox. -2\n\n3\n", "line 3, column 1: 'Approx. -2' may be a heading or a value"},
      {",less than 5\n,6\n", "line 1, column 2: 'less than 5' may be a heading or a value"},
      {"mass\n12 lbs\n13\n", "line 2, column 1: '12 lbs' may be a heading or a value"},
      {"mass\nMissing\n2\n", "line 2, column 1: 'Missing' is not a number\nhelp: write null"},
      {"\u2014\n2\n", "line 1, column 1: '\u2014' is not a number\nhelp: write null"},
      {"mass\n\uFF11\uFF12\n2\n", "line 2, column 1: '\uFF11\uFF12' is not a number"},
      {"12%\n3\n", "line 1, column 1: '12%' is not a number"},
      {"v;w\n1;2\n#NV;5\n3;4\n", "line 3, column 1: '#NV' is not a number"},
      {"#WERT!\n2\n", "line 1, column 1: '#WERT!' is not a number"},
      {"a,b\n####,1\n2,3\n", "line 2, column 1: '####' is not a number"},
      {"a,b\nerr,1\n2,3\n", "line 2, column 1: 'err' is not a number"},
      {"2,500\n12,050\n", "line 2: '12,050' may be one number, with its thousands apart"},
      {"1,2\n#DIV/0!,4\n", "line 2, column 1: '#DIV/0!' is not a number"},
      {"1,2\nTotal,2\n",
       "line 2, column 1: 'Total' is not a number\nhelp: text may stand only above the numbers"},
      {"1 234\n-12 000.5\n", "line 2: '-12 000.5' may be one number"},
      {"1 2 3\n4   6\n", "ragged rows: line 2 has 2 numbers, but line 1 has 3"},
      {"1\n2 3\n4\n", "line 2, column 1: '2 3' is not a number"},
      {"7;1,234\n", "line 1, column 2: the comma in '1,234' may be a decimal comma or separate thousands"},
      {"1,5;1.234\n", "line 1, column 1: '1,5' has a comma, but '1.234' at line 1, column 2 has a point"},
      {"1;1.234,5\n", "'1.234,5' is not a number\nhelp: write plain numbers, with no thousands separator"},
      {"1,2\n\"3,4\n5,6\n", "line 2: a quote is never closed"},
      {"a,b\n", "the file has no rows of numbers"},
      {"PK\3\4\0"sv, "this is not UTF-8 text"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT(error_from([&] { read_csv(bad.first, {}); }), HasSubstr(bad.second));
  }
  EXPECT_THAT(error_from([] { read_csv("a,b\n\n1,300\n", {Storage::U8}); }),
              HasSubstr("line 3, column 2: 300 does not fit type 'C'"));
}

TEST(Table, OneRowOrColumnHasTheRankThatTheKernelUses) {
  EXPECT_EQ(describe(read_csv("1,2\n", {.rank = 1})), "untyped q [1,2]");
  EXPECT_EQ(describe(read_csv("1\n2\n", {.rank = 1})), "untyped q [1,2]");
  EXPECT_EQ(describe(read_csv("1,2\n", {.rank = 2})), "untyped q [[1,2]]");
  EXPECT_EQ(describe(read_csv("1\n2\n", {.rank = 2})), "untyped q [[1],[2]]");
}

TEST(Table, ALoneColumnMayHaveHeadingsWithNumbersInThem) {
  for (const std::string_view top : {"PM 2.5\n", "Run 7\nSensor 1\n", "2024 sales\n", "7 day average\n",
                                     "Ca2\n", "# Under 18\n", "Title\n\"\"\nPM 2.5\n", "\u6E29\u5EA6\n"}) {
    EXPECT_EQ(describe(read_csv(std::string(top) + "1\n\n2\n", {})), "untyped q [1,2]") << top;
  }
}

std::string warning_about(std::string_view text, const std::string& columns = {}) {
  std::string warning;
  Expected expected{.warn = [&](const std::string& message) { warning += message; }};
  expected.part = columns;
  read_csv(text, expected);
  return warning;
}

TEST(Table, WarnsOfWhatMayBeAMisreading) {
  const std::vector<std::pair<std::string_view, std::string>> cases{
      {"mass\netwa 2\n3\n", "line 2, column 1: 'etwa 2' is skipped as a heading"},
      {"5 mins,6 mins\n7,8\n", "line 1, column 1: '5 mins' is skipped as a heading"},
      {"a,b\n1,5,6\n",
       "line 1 names 2 columns, but the rows are read as 3; remove any column of row numbers"},
      {"mass\n1,5\n2,25\n", "line 1 names 1 column, but the rows are read as 2; name the file .tsv"},
      {"0,1,2\n1.5,2.5,3.5\n", "line 1 is read as data, but may be a header, as pandas numbers its columns"},
      {"", "the file is empty, and is read as an empty array"},
      {"0\n5\n7\n", "line 1 is read as data, but may be a header, as pandas"},
      {"2020,2021\n5,7\n", "line 1 is read as data, but may be a header of years"},
      {"1,250\n2,500\n", "line 1: '1,250' may be one number, with its thousands apart, but is read as 2"},
      {"a;b\n1.500;20\n", "line 2, column 1: the point in '1.500' is read as a decimal point"},
      {"a,b\n1,4\n,\n3,6\n", "line 3 is empty, and is skipped"},
      {"a,b\n,\n3,6\n,\n", "line 2 is empty, and is skipped (2 are in all)"},
      {"1\n\n2\n\n", "line 2 is empty, and is skipped;"},
      {"a\n\n1\n2\n", "line 2 is empty, and is skipped;"},
      {",\n1,2\n3,4\n", "line 1 is empty, and is skipped;"},
      {"a\n1\n########\n5\n", "line 3 is skipped as a comment, but may be a row;"},
      {"a,b\n#1,2\n3,4\n#5,6\n", "line 2 is skipped as a comment, but may be a row (2 are in all)"},
      {"a,b\nfailed,failed\n1,2\n", "line 2 is skipped as a second header"},
      {"Run 7\n1 2\n", "line 1 has numbers in it, but is skipped as a heading"},
      {"day,v\n2024-01-01,5\n",
       "line 2, column 1: this column is skipped, as it holds labels such as '2024-01-01'"},
  };
  for (const auto& [text, warning] : cases) EXPECT_THAT(warning_about(text), StartsWith(warning));
  for (const std::string_view text :
       {"x1\n2\n", "#0,1\n2,3\n", "a,b\n# 1,2\n#note\n3,4\n", "Run 1,Run 2\n3,4\n", "a,b\n1,2,\n",
        "Title\n1.5,2\n", "Title\n1;2\n", "Title\n1,2,3\n", "0\n1\n0\n", "a,b\n0,1\n2,3\n", "r g\n255 128\n",
        "1.500,20\n", "1;0.500\n", "a,b\n1,2\n\n3,4\n"}) {
    EXPECT_EQ(warning_about(text), "") << text;
  }
}

TEST(Table, TheRowLabelsOfADataFrameAreNoData) {
  for (const std::string_view text :
       {",a,b\n7,1.5,2\n3,3,4\n", ",0,1\n0,1.5,2\n1,3,4\n", ",2020,2021\n0,1.5,2\n1,3,4\n",
        ",,a,b\nx,1,1.5,2\ny,1,3,4\n", "Unnamed: 0,a,b\n0,1.5,2\n1,3,4\n",
        ";a;b\n2024-01-01;1,5;2\n2024-01-02;3;4\n", "\"\",\"a\",\"b\"\n\"1\",1.5,2\n\"2\",3,4\n",
        "\"a\" \"b\"\n\"1\" 1.5 2\n\"Fiat; red\" 3 4\n"}) {
    EXPECT_EQ(describe(read_csv(text, {})), "untyped d [[1.5,2],[3,4]]") << text;
    EXPECT_EQ(warning_about(text), "") << text;
  }
  EXPECT_EQ(describe(read_csv("\"Title\"\n\"1\",\"2\"\n", {})), "untyped q [1,2]");
}

TEST(Table, ALabelMayStartWithAHash) {
  for (const std::string_view text :
       {",a,b\n#1,1,2\n#2,3,4\n", ",a,b\nx,1,2\n# y,7,8\n#z,3,4\n", "colour;a;b\n#ff0000;1;2\n#00ff00;3;4\n",
        "colour,a,b\n#FF0000,1,2\nred,3,4\n"}) {
    EXPECT_EQ(describe(read_csv(text, {})), "untyped q [[1,2],[3,4]]") << text;
    EXPECT_EQ(describe(read_csv(text, {.part = "b"})), "untyped q [2,4]") << text;
  }
  EXPECT_EQ(describe(read_csv("id,name,a\n#1,\"Li, J\",5\n", {.part = "a"})), "untyped q [5]");
}

TEST(Table, ANamedColumnLosesNoRowInSilence) {
  EXPECT_EQ(describe(read_csv("a,name\n1,x\n#N/A,Bob\n3,z\n", {.part = "a"})), "untyped q [1,null,3]");
  EXPECT_THAT(warning_about("id,a\n1,5\n#2,6\n", "a"), StartsWith("line 3 is skipped as a comment"));
  EXPECT_THAT(warning_about("x,y\nerror,error\n1,2\n", "x"),
              StartsWith("line 2 is skipped as a second header"));
}

TEST(Table, ALastRowOfTotalsGetsAWarning) {
  EXPECT_THAT(warning_about("day,price\nMon,1\nTue,2\nTotal:,3\n", "price"),
              StartsWith("line 4 is read as data, but may sum up"));
  EXPECT_THAT(warning_about(",a,b\nx,1,2\ny,3,4\nAll,4,6\n"),
              StartsWith("line 4 is read as data, but may sum up"));
  EXPECT_EQ(warning_about("word,count\nsum,1\ntree,2\n", "count"), "");
}

TEST(Table, TheCommasOfRsSemicolonFormAreDecimal) {
  EXPECT_EQ(describe(read_csv("\"\";\"a\"\n\"1\";1,125\n\"2\";3,375\n", {})), "untyped d [1.125,3.375]");
}

TEST(Table, AMissingValueKeepsItsPlaceAndGetsAWarning) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {",2\n3,\n", "[[null,2],[3,null]]", "line 1, column 1"},
      {"a,b\n<NA>,<NA>\n3,4\n", "[[null,null],[3,4]]", "line 2, column 1"},
      {",a,b\nx,,\ny,3,4\n", "[[null,null],[3,4]]", "line 2, column 2"},
      {"\"a\" \"b\"\n\"x\" NA NA\n\"y\" 3 4\n", "[[null,null],[3,4]]", "line 2, column 2"},
      {"1,2\n#N/A,4\n", "[[1,2],[null,4]]", "line 2, column 1"},
      {"\"\"\n1\n2\n", "[null,1,2]", "line 1, column 1"},
      {"mass\n\"\"\n2\n\"\"\n", "[null,2,null]", "line 2, column 1"},
  };
  for (const auto& [text, data, place] : cases) {
    EXPECT_EQ(describe(read_csv(text, {})), "untyped q " + std::string(data));
    EXPECT_THAT(warning_about(text),
                StartsWith(std::string(place) + ": the value is missing, and is read as undef"));
  }
  EXPECT_EQ(describe(read_csv("1,NA\n", {Storage::F32})), R"(f [1,"NaN"])");
  EXPECT_THAT(error_from([] { read_csv("1,NA\n", {Storage::I32}); }),
              HasSubstr("line 1, column 2: the value is missing, which type 'i' cannot say"));
}

TEST(Table, ACommaBetweenTwoNumbersMeansWhatTheExtensionSays) {
  EXPECT_EQ(describe(read_csv("1,5\n2,25\n", {})), "untyped q [[1,5],[2,25]]");
  EXPECT_EQ(describe(read_tsv("1,5\n2,25\n", {})), "untyped d [1.5,2.25]");
}

TEST(Table, FindsTheSeparatorOfRowsThatStartWithAWord) {
  EXPECT_EQ(describe(read_csv("a;b\nTRUE;2\nFALSE;3\n", {})), "untyped q [[1,2],[0,3]]");
}

TEST(Table, ReadsBackWhatItWrites) {
  const Argument array = read_value(R"([[null,0.1],["-Inf",1e18]])", {}, 0);
  EXPECT_EQ(encode(array, ".csv"), "null,0.1\n-Inf,1000000000000000000\n");
  EXPECT_EQ(describe(read_tsv(encode(array, ".tsv"), {})), describe(array));
  EXPECT_EQ(describe(format_of("A.TXT")->read(encode(array, ".txt"), {})), describe(array));
  EXPECT_EQ(encode(read_value("[1,2]", {}, 0), ".csv"), "1\n2\n");
  EXPECT_THAT(error_from([] { check_table_shape({2, 2, 3}); }), HasSubstr("the array has shape 2x2x3"));
}

}  // namespace
}  // namespace percuda::cli
