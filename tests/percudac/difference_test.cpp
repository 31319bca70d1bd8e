#include "src/percudac/difference.hpp"

#include <array>
#include <cmath>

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
    Difference difference(pair.tolerance);
    difference.add("out", read_value(pair.found, {}, 0), read_value(pair.reference, {}, 0));
    EXPECT_EQ(difference.largest(), pair.largest);
    EXPECT_EQ(difference.first().value_or("none"), pair.first);
    EXPECT_EQ(difference.is_tolerable(), pair.largest <= pair.tolerance);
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
    Difference difference(0);
    difference.add("out", read_value(found, {.takes = Takes::AnyData}, 0),
                   read_value(reference, {.takes = Takes::AnyData}, 0));
    EXPECT_EQ(difference.first().value_or("none"), first);
  }
}

}  // namespace
}  // namespace percuda::cli
