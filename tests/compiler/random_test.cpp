#include "src/prelude/random.hpp"

#include <gtest/gtest.h>

namespace percuda::tests {
namespace {

double fraction_of(pc::u64 bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

// The first two words of each of Random123's known answers for Philox4x32 with ten rounds.
TEST(Random, GivesPhiloxsKnownAnswers) {
  EXPECT_EQ(pc::uniform(0, 0, 0), fraction_of(0x6627e8d5'e169c58d));
  EXPECT_EQ(pc::uniform(~0ULL, ~0ULL, ~0ULL), fraction_of(0x408f276d'41c83b0e));
  EXPECT_EQ(pc::uniform(0x299f31d0'a4093822, 0x03707344'13198a2e, 0x85a308d3'243f6a88),
            fraction_of(0xd16cfe09'94fdcceb));
}

}  // namespace
}  // namespace percuda::tests
