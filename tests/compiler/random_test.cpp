#include "src/prelude/random.hpp"

#include <gtest/gtest.h>

#include "src/prelude/drand48.hpp"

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

TEST(Random, JumpsToWhereDrand48Steps) {
  const pc::u64 start = pc::drand48_seeded(42);
  EXPECT_NEAR(pc::drand48_at(start, 0), 0.744525000061007, 1e-15);
  pc::u64 state = start;
  for (pc::u64 draws = 0; draws < 20'000; ++draws) {
    ASSERT_EQ(pc::drand48_jump(start, draws), state) << draws;
    state = (pc::drand48_multiplier * state + pc::drand48_increment) & pc::drand48_mask;
  }
  for (pc::u64 draws = 7; draws < pc::u64{1} << 61; draws *= 3) {
    EXPECT_EQ(pc::drand48_jump(pc::drand48_jump(start, draws), 2 * draws),
              pc::drand48_jump(start, 3 * draws));
  }
  EXPECT_EQ(pc::drand48_jump(start, pc::u64{1} << 48), start);
}

}  // namespace
}  // namespace percuda::tests
