#include "src/prelude/half.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace percuda::tests {
namespace {

constexpr pc::u16 half_infinity = 0x7C00;
constexpr pc::u16 half_sign = 0x8000;

double half_value(int bits) {
  return static_cast<double>(pc::bit_cast<pc::Half>(static_cast<pc::u16>(bits)));
}

TEST(Half, EveryFiniteValueIsWhatItsFieldsSayAndComesBack) {
  for (int bits = 0; bits < half_infinity; ++bits) {
    const int exponent = bits >> 10;
    const int fraction = bits & 0x3FF;
    const double value =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    ASSERT_EQ(half_value(bits), value) << bits;
    ASSERT_EQ(half_value(bits | half_sign), -value) << bits;
    ASSERT_EQ(pc::Half(value).bits, bits);
    ASSERT_EQ(pc::Half(-value).bits, bits | half_sign);
  }
}

// A double just off the middle would land on it if it were rounded to a float first.
TEST(Half, RoundsOnceToNearestAndTiesToEven) {
  for (int below = 0; below < half_infinity; ++below) {
    const double above = below + 1 == half_infinity ? 65536 : half_value(below + 1);
    const double middle = (half_value(below) + above) / 2;
    ASSERT_EQ(pc::Half(std::nextafter(middle, 0)).bits, below);
    ASSERT_EQ(pc::Half(middle).bits, below + below % 2);
    ASSERT_EQ(pc::Half(std::nextafter(middle, above)).bits, below + 1);
  }
}

TEST(Half, KeepsInfinityAndNaN) {
  EXPECT_EQ(pc::Half(1e300).bits, half_infinity);
  EXPECT_EQ(static_cast<double>(pc::Half(-HUGE_VAL)), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(static_cast<double>(pc::Half(std::nan("")))));
  EXPECT_TRUE(std::isnan(half_value(half_infinity + 1)));
}

}  // namespace
}  // namespace percuda::tests
