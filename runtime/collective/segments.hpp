#pragma once

// Once keys are sorted, the terms of one element are a segment.

#include "src/prelude/ordered_sum.hpp"

namespace pc::ordered {

PC_FUNCTION u64 offset_in(u64 key) { return key >> position_bits; }
PC_FUNCTION u64 position_in(u64 key) { return key % (1ULL << position_bits); }

struct Segment {
  u64 offset = 0;  // Of the element.
  u64 first = 0;
  u64 length = 0;
};

// Empty unless a segment starts at that key, for one of `size` elements.
PC_FUNCTION Segment segment_from(const u64* keys, u64 count, u64 first, u64 size) {
  const u64 offset = offset_in(keys[first]);
  if (offset >= size || (first > 0 && offset_in(keys[first - 1]) == offset)) return {};
  const auto belongs = [&](u64 at) { return at < count && offset_in(keys[at]) == offset; };
  u64 last = first;
  u64 stride = 1;
  for (; belongs(last + stride); stride *= 2) last += stride;
  while ((stride /= 2) > 0) last += belongs(last + stride) ? stride : 0;
  return {offset, first, last + 1 - first};
}

// Those that are worth an ordered sum by the whole GPU.
struct LongSegments {
  static constexpr u64 most = 32;

  u64 count = 0;
  Segment segments[most];  // NOLINT(modernize-avoid-c-arrays): no system headers here.
};

}  // namespace pc::ordered
