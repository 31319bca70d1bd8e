#include "src/percudac/difference.hpp"

#include <array>
#include <cmath>
#include <tuple>

#include "runtime/data/value.hpp"
#include "src/percudac/data.hpp"
#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

TEST(Difference, IsTheLargestDistanceAndTheFirstCell) {
  struct Case {
    std::string_view found;
    std::string_view reference;
    double tolerance;
    double largest;
    std::string_view first;
  };
  const std::vector<Case> cases{
      {R"([1.0,"NaN",-0.0,null,"Inf"])", R"([1,"NaN",0,null,"Inf"])", 0, 0, "none"},
      {"[[1,0.25],[0.5,4]]", "[[1,0.5],[0,4]]", 0, 0.5, "out[0][1] is 0.25, not 0.5"},
      {"[0.25,0.5]", "[0.5,0]", 0.3, 0.5, "out[1] is 0.5, not 0"},
      {"[110]", "[100]", 0.2, 0.1, "out[0] is 110, not 100"},
      {"[9007199254740993]", "[9007199254740992.0]", 0, 0x1p-53,
       "out[0] is 9007199254740993, not 9007199254740992"},
      {"[0]", "[null]", 1, INFINITY, "out[0] is 0, not undef"},
      {R"(["NaN"])", "[1]", 1, INFINITY, "out[0] is NaN, not 1"},
      {"[1,2]", "[[1,2]]", 0, INFINITY, "out has shape 2, not 1x2"},
  };
  for (const Case& pair : cases) {
    SCOPED_TRACE(pair.found);
    Difference difference({.mixed = pair.tolerance});
    difference.add("out", read_value(pair.found, {}, 0), read_value(pair.reference, {}, 0));
    EXPECT_EQ(difference.largest_mixed(), pair.largest);
    EXPECT_EQ(difference.first().value_or(Mismatch{.text = "none"}).text, pair.first);
    EXPECT_EQ(difference.beyond_tolerance() == 0, pair.largest <= pair.tolerance);
  }
}

TEST(Difference, CountsUlpsInTheStorageOfTheArray) {
  const std::vector<std::tuple<Storage, std::string_view, std::string_view, double>> cases{
      {Storage::F64, "[1.0000000000000004]", "[1]", 2},
      {Storage::F64, "[0.9999999999999999]", "[1]", 1},
      {Storage::F64, "[5e-324]", "[0]", 1},
      {Storage::F32, "[1.0000001]", "[1]", 1},
      {Storage::F16, "[2052]", "[2048]", 2},
      {Storage::I64, "[4611686018427387905]", "[4611686018427387904]", INFINITY}};
  for (const auto& [type, found, reference, ulps] : cases) {
    Difference difference({.ulps = 1});
    difference.add("out", read_value(found, {type}, 0), read_value(reference, {}, 0));
    EXPECT_EQ(difference.largest().ulps, ulps) << found;
    EXPECT_EQ(difference.beyond_tolerance(), ulps > 1 ? 1 : 0) << found;
  }
}

TEST(Difference, FollowsDataOfAnyShape) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {R"([{"a":[1,"7"]},"x"])", R"([{"a":[1.0,7]},"x"])", "none"},
      {R"([{"a":[1,2]}])", R"([{"a":[1,3]}])", "out[0]{a}[1] is 2, not 3"},
      {R"(["07"])", R"(["7"])", "out[0] is '07', not '7'"},
      {"[[1],[]]", "[[1],[2]]", "out[1] has 0 elements, not 1"},
      {"[[1]]", "[{}]", "out[0] is an array, not a hash"},
      {"{}", R"({"a":1})", "out{a} is missing"},
      {R"({"a":1})", "{}", "out{a} should not exist"},
  };
  for (const auto& [found, reference, first] : cases) {
    Difference difference({});
    difference.add("out", read_value(found, {.takes = Takes::AnyData}, 0),
                   read_value(reference, {.takes = Takes::AnyData}, 0));
    EXPECT_EQ(difference.first().value_or(Mismatch{.text = "none"}).text, first);
  }
}

}  // namespace
}  // namespace percuda::cli
