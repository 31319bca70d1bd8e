#pragma once

#include "src/prelude/base.hpp"
// Made by the build, from philox.in.
#include "random123_philox.hpp"

namespace pc {

// A number in [0, 1) with 53 random bits. It depends on its arguments alone, so threads share no state.
PC_FUNCTION double uniform(u64 seed, u64 stream, u64 draw) {
  using namespace random123;
  const philox4x32_ctr_t counter{{u32(draw), u32(draw >> 32), u32(stream), u32(stream >> 32)}};
  const philox4x32_key_t key{{u32(seed), u32(seed >> 32)}};
  const philox4x32_ctr_t bits = philox4x32_R(philox4x32_rounds, counter, key);
  return static_cast<double>((u64{bits.v[0]} << 32 | bits.v[1]) >> 11) * 0x1p-53;
}

}  // namespace pc
