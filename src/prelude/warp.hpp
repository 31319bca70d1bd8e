#pragma once

// The lane whose value each kind of shuffle gives. `width` is a power of two, and `by` is from 0 to 31.

#include "src/prelude/base.hpp"

namespace pc {

constexpr int warp_size = 32;

PC_FUNCTION int source_of_shuffle(int lane, int wanted, int width) {
  return (lane & -width) | (wanted & (width - 1));
}
PC_FUNCTION int source_of_shuffle_up(int lane, int by, int width) {
  return lane - by >= (lane & -width) ? lane - by : lane;
}
PC_FUNCTION int source_of_shuffle_down(int lane, int by, int width) {
  return lane + by < (lane & -width) + width ? lane + by : lane;
}
PC_FUNCTION int source_of_shuffle_xor(int lane, int by, int width) {
  return (lane ^ by) < (lane & -width) + width ? lane ^ by : lane;
}

}  // namespace pc
