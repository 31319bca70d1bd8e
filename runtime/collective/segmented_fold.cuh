#pragma once

// Folds terms into the elements that their sorted keys name. `Element` and `Update` are declared above.

#include "runtime/collective/segments.hpp"
#include "src/prelude/ordered_sum.cuh"

namespace pc::ordered {

extern "C" __global__ void gather_terms(const u64* keys, u64 count, const double* terms, double* gathered) {
  const u64 at = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at < count) gathered[at] = terms[position_in(keys[at])];
}

// The thread at the head of a short segment folds it, and its whole warp folds a longer one. Those of
// `long_length` are only listed.
extern "C" __global__ void fold_segments(const u64* keys, u64 count, const double* terms, Element* elements,
                                         u64 size, u64 long_length, LongSegments* listed) {
  constexpr u64 short_length = 16;
  const u64 at = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  const Segment own = at < count ? segment_from(keys, count, at, size) : Segment{};
  if (own.length >= long_length) {
    listed->segments[atomicAdd(&listed->count, 1ULL)] = own;
  } else if (own.length > 0 && own.length <= short_length) {
    Element element = elements[own.offset];
    for (u64 next = at; next < at + own.length; ++next) element = Update{}(element, terms[next]);
    elements[own.offset] = element;
  }
  u32 heads = __ballot_sync(Warp::all, own.length > short_length && own.length < long_length);
  for (; heads != 0; heads &= heads - 1) {
    const auto [offset, first, length] = Warp::of_lane(own, __ffs(heads) - 1);
    const Element element = Warp::fold(terms + first, length, elements[offset], Update{});
    if (Warp::lane() == 0) elements[offset] = element;
  }
}

}  // namespace pc::ordered
