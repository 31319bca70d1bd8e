#pragma once

// The tree of a prefix sum, which both sides follow so that fractions round alike.
//
// A run is added up in order. The 32 runs of a strip are scanned by doubling: each adds the sum 1, 2, 4, 8
// and then 16 places before it. A tile's strips are added in order. Tiles form families of 32, those form
// families in turn, and what comes before a tile is the start plus its elder siblings at each level, from the
// top down. Siblings are added in pairs. No sum waits for more than one other at each level.

#include "src/prelude/base.hpp"

namespace pc::scan {

constexpr int run = 16;
constexpr int family_bits = 5;
constexpr int family = 1 << family_bits;
constexpr int strips = 8;
constexpr int strip = run * family;
constexpr int tile = strip * strips;
constexpr int levels = strips - 1;

// A Sum is a double, or a u64 that wraps. This is what changes none when it is added.
template <class Sum>
PC_FUNCTION Sum nothing() {
  return is_fraction<Sum> ? static_cast<Sum>(-0.0) : Sum{};
}

// Adds a value in its turn, and says whether an integer sum is still perl's. All sums are exact up to the
// first for which this fails.
template <bool IsUnsigned, class Sum>
PC_FUNCTION bool advance(Sum& sum, Sum value) {
  const Sum before = sum;
  sum += value;
  if constexpr (is_fraction<Sum>) {
    return true;
  } else {
    return (((before ^ sum) & (value ^ sum)) | (IsUnsigned ? value : 0)) >> 63 == 0;
  }
}

template <class Sum>
struct alignas(16) Outcome {
  Sum total;
  u32 overflowed;
  u32 tiles_begun;  // On a GPU.
};

}  // namespace pc::scan
