#pragma once

// Compaction in two passes, with a prefix sum between them. A warp does a stretch of the values. `Element`
// and `stretch` are declared above.

#include "src/prelude/base.hpp"

namespace pc {

// Calls `visit` with each flagged place in this warp's stretch and its rank among them, and gives their
// number.
template <class Visit>
__device__ u32 each_flagged(const u8* flags, u64 size, u64 number, Visit visit) {
  const u32 lane = threadIdx.x % 32;
  u32 count = 0;
#pragma unroll 8
  for (int step = 0; step < stretch; step += 32) {
    const u64 at = number * stretch + step + lane;
    const u32 flagged = __ballot_sync(~0U, at < size && flags[at] != 0);
    if (flagged >> lane & 1) visit(at, count + __popc(flagged & ((1U << lane) - 1)));
    count += __popc(flagged);
  }
  return count;
}

inline __device__ u64 stretch_of_warp() { return (u64{blockIdx.x} * blockDim.x + threadIdx.x) / 32; }

extern "C" __global__ void count_flags(const u8* __restrict__ flags, u64 size, i64* __restrict__ counts) {
  const u64 number = stretch_of_warp();
  if (number * stretch >= size) return;
  const u32 count = each_flagged(flags, size, number, [](u64, u32) {});
  if (threadIdx.x % 32 == 0) counts[number] = count;
}

extern "C" __global__ void keep_flagged(const u8* __restrict__ flags, u64 size,
                                        const i64* __restrict__ starts, const Element* __restrict__ values,
                                        Element* __restrict__ kept) {
  const u64 number = stretch_of_warp();
  if (number * stretch >= size) return;
  Element* const start = kept + starts[number];
  each_flagged(flags, size, number, [&](u64 at, u32 rank) { start[rank] = values[at]; });
}

}  // namespace pc
