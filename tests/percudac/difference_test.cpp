#include "src/percudac/difference.hpp"

#include <cmath>

#include "src/percudac/data/value.hpp"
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

}  // namespace
}  // namespace percuda::cli
