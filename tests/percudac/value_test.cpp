#include "runtime/data/value.hpp"
#include "src/percudac/data.hpp"

#include "runtime/data/json.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

struct ValueCase {
  std::string_view text;
  std::string_view want;
  std::optional<Storage> type;
};

TEST(Value, IsReadExactly) {
  const std::vector<ValueCase> cases{
      {"-6.5", "-6.5"},
      {"-.5", "-0.5"},
      {"-Inf", R"("-Inf")"},
      {"null", "null"},
      {"false", "0"},
      {R"(" 12 ")", "12"},
      {"18446744073709551615", "18446744073709551615"},
      {"5.9", "5", Storage::I32},
      {"0.1", "0.10000000149011612", Storage::F32},
      {"[]", "untyped q []"},
      {"[[],[]]", "untyped q [[],[]]"},
      {" [ [1, 2], [3, 4] ]\n", "untyped q [[1,2],[3,4]]"},
      {"[-9223372036854775808,9007199254740993]", "untyped q [-9223372036854775808,9007199254740993]"},
      {"[-1,18446744073709551615]", "untyped integer [-1,18446744073709551615]"},
      {"[18446744073709551616]", "untyped d [1.8446744073709552e+19]"},
      {"[0.5,4611686018427387904]", "untyped d [0.5,4.611686018427388e+18]"},
      {R"([true,null,"7"])", "untyped q [1,null,7]"},
      {R"(["Inf","-Inf","NaN","1e3"])", R"(untyped d ["Inf","-Inf","NaN",1000])"},
      {"[1.9,-1.9]", "c [1,-1]", Storage::I8},
      {"[0.1,65520]", R"(f16 [0.0999755859375,"Inf"])", Storage::F16},
      {"[0.5,9007199254740993]", "q [0,9007199254740993]", Storage::I64},
      {"zeros:2x1x2", "untyped q [[[0,0]],[[0,0]]]"},
      {"zeros:0", "f []", Storage::F32},
      {"iota:2X3", "C [[0,1,2],[3,4,5]]", Storage::U8},
  };
  for (const auto& [text, want, type] : cases) EXPECT_EQ(describe(read_value(text, {type}, 0)), want) << text;
}

TEST(Value, IsRefusedWithItsCause) {
  const std::string deep = std::string(100000, '[') + std::string(100000, ']');
  const std::vector<ValueCase> cases{
      {"[[1,2],[3,4],[5]]", "ragged rows: row [2] has 1 element, but row [0] has 2"},
      {"[[[1],[2]],[[3],[4,5]]]", "ragged rows: row [1][1] has 2 elements, but row [0][0] has 1"},
      {"[[],[1]]", "ragged rows: row [1] has 1 element, but row [0] has 0"},
      {"[[1],2]", "mixed depth: element [1] is a number, but an earlier one is an array"},
      {"[1,[2]]", "mixed depth: element [1] is an array, but an earlier one is a number"},
      {"[[],null]", "mixed depth: element [1] is null"},
      {R"([[1,"one"]])", "element [0][1] is the string 'one', not a number"},
      {R"({"a":1})", "the value is a JSON object"},
      {"[1,2", "malformed JSON: parse error at line 1, column 5"},
      {"[1]]", "malformed JSON: parse error at line 1, column 4"},
      {deep, "nested more than 32 deep"},
      {"[0.5,9007199254740993]",
       "element [1]: an array with fractions holds doubles, and no double is exactly 9007199254740993"},
      {"[[1,256]]", "element [0][1]: 256 does not fit type 'C' (0 to 255)", Storage::U8},
      {"[1,null]", "element [1]: null does not fit type 'd'", Storage::F64},
      {"-1", "-1 does not fit type 'I'", Storage::U32},
      {"NaN", "NaN does not fit type 'i'", Storage::I32},
      {"iota:257", "256 does not fit type 'C'", Storage::U8},
      {"zeros:", "'' is not a shape"},
      {"zeros:4x", "'4x' is not a shape"},
      {"iota:-4", "'-4' is not a shape"},
      {"random:4,4", "'4,4' is not a shape"},
      {"zeros:99999999999x99999999999", "out of memory"},
      {"ones:4", "'ones:4' is not a value"},
      {"data.xlsx", "a file that ends in .npy, .npz, .csv"},
      {"(1, 2)", "'(1, 2)' is not a value\nhelp: write an array in square brackets"},
      {PERCUDA_SOURCE_FOLDER "/LICENSE", "/LICENSE is not known\nhelp: save it as one of .npy, .npz, .csv"},
      {"", "'' is not a value"},
  };
  for (const ValueCase& bad : cases) {
    EXPECT_THAT(error_from([&] { read_value(bad.text, {bad.type}, 0); }), HasSubstr(std::string(bad.want)));
  }
}

TEST(Value, RandomDependsOnTheSeedAlone) {
  const auto random = [](std::uint64_t seed) { return describe(read_value("random:8", {}, seed)); };
  EXPECT_THAT(random(1), StartsWith("untyped d [0."));
  EXPECT_EQ(random(1), random(1));
  EXPECT_NE(random(1), random(2));
}

TEST(Value, WholeDoublesArePrintedAsIntegersBelowTwoToThe63) {
  EXPECT_EQ(number_text(Number::fraction(1e18)), "1000000000000000000");
  EXPECT_EQ(number_text(Number::fraction(-0.0)), "0");
  EXPECT_EQ(number_text(Number::fraction(0x1p63)), "9.223372036854776e+18");
  EXPECT_EQ(number_text(Number::fraction(0.1 + 0.2)), "0.30000000000000004");
}

using ValueFile = InFolder;

TEST_F(ValueFile, IsKnownByItsExtensionInAnyCase) {
  put("a.CSV", "1,2\n3,4\n");
  put("a.Json", "\xEF\xBB\xBF[[1,2],\r\n[3,4]]\r\n");
  EXPECT_EQ(describe(read_value(path("a.CSV"), {}, 0)), "untyped q [[1,2],[3,4]]");
  EXPECT_EQ(describe(read_value(path("a.Json"), {Storage::F32}, 0)), "f [[1,2],[3,4]]");
}

TEST_F(ValueFile, IsNamedInItsErrors) {
  put("a.json", "[1,\n2,]");
  EXPECT_THAT(error_from([&] { read_value(path("a.json"), {}, 0); }),
              HasSubstr("a.json: malformed JSON: parse error at line 2, column 3"));
}

}  // namespace
}  // namespace percuda::cli
