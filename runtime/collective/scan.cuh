#pragma once

// A prefix sum in one pass, by the tree of scan_tree.hpp. A block does a tile, a warp a strip, a thread a
// run. `Element` and `Sum` are declared above.

#include "runtime/collective/scan_tree.hpp"

namespace pc::scan {

constexpr u32 whole_warp = ~0U;

// The sums that tiles and families have published. One is written and read whole, with its mark.
struct Board {
  ulonglong2* slots;  // Twice as many as tiles, and all zero at first.
  u64 tiles;

  __device__ ulonglong2* slot(int level, u64 place) const {
    return slots + (2 * tiles - (2 * tiles >> level)) + place;
  }

  __device__ void publish(int level, u64 place, Sum sum) const {
    asm volatile("st.volatile.v2.u64 [%0], {%1, 1};" ::"l"(slot(level, place)), "l"(bit_cast<u64>(sum))
                 : "memory");
  }

  // For a whole warp. Waits for those siblings.
  __device__ Sum elder_siblings(int level, u64 place) const {
    const u32 lane = threadIdx.x % family;
    u64 bits = bit_cast<u64>(nothing<Sum>());
    for (u64 is_ready = lane >= place % family; !is_ready;) {
      asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];"
                   : "=l"(bits), "=l"(is_ready)
                   : "l"(slot(level, place - place % family + lane))
                   : "memory");
    }
    Sum sum = bit_cast<Sum>(bits);
    for (int apart = 1; apart < family; apart *= 2) sum += __shfl_xor_sync(whole_warp, sum, apart);
    return sum;
  }

  // For a whole warp. The youngest of a family publishes the family's sum too.
  __device__ void publish_upwards(u64 place, Sum sum) const {
    for (int level = 0;; ++level, place /= family) {
      if (threadIdx.x == 0) publish(level, place, sum);
      if (place % family != family - 1) return;
      sum += elder_siblings(level, place);
    }
  }
};

// A gap after each run keeps the threads of a warp in different banks.
inline __device__ int padded(int at) { return at + at / run; }

// What the earlier runs of the strip add up to. `sum` becomes the same with this run.
inline __device__ Sum scan_runs(Sum& sum, int lane) {
  for (int apart = 1; apart < family; apart *= 2) {
    const Sum earlier = __shfl_up_sync(whole_warp, sum, apart);
    if (lane >= apart) sum += earlier;
  }
  const Sum before = __shfl_up_sync(whole_warp, sum, 1);
  return lane == 0 ? nothing<Sum>() : before;
}

// The board follows the outcome in memory. The sums may take the place of the values.
extern "C" __global__ void __launch_bounds__(family* strips, 6)
    prefix_sums(const Element* values, Sum* sums, u64 size, Sum start, bool is_inclusive,
                Outcome<Sum>* outcome) {
  __shared__ Sum staged[strips][strip + family];
  __shared__ Sum strip_sums[strips];
  __shared__ Sum level_sums[levels];
  __shared__ u32 place;
  // Tiles are dealt out as blocks start, so none waits for one that is not running.
  if (threadIdx.x == 0) place = atomicAdd(&outcome->tiles_begun, 1U);
  __syncthreads();

  const int lane = threadIdx.x % family;
  const int warp = threadIdx.x / family;
  const u64 first = u64{place} * tile + warp * strip;
  const int length = first < size ? min(size - first, u64{strip}) : 0;
#pragma unroll
  for (int step = 0; step < run; ++step) {
    const int at = step * family + lane;
    staged[warp][padded(at)] = at < length ? static_cast<Sum>(values[first + at]) : nothing<Sum>();
  }
  __syncwarp();
  Sum* const mine = &staged[warp][padded(lane * run)];
  Sum sum = mine[0];
  for (int at = 1; at < run; ++at) sum += mine[at];
  const Sum earlier_runs = scan_runs(sum, lane);
  if (lane == family - 1) strip_sums[warp] = sum;
  __syncthreads();

  const Board board{reinterpret_cast<ulonglong2*>(outcome + 1), gridDim.x};
  const int level = warp - 1;
  Sum earlier_strips = nothing<Sum>();
  for (int at = 0; at < warp; ++at) earlier_strips += strip_sums[at];
  if (warp == 0) {
    Sum whole = strip_sums[0];
    for (int at = 1; at < strips; ++at) whole += strip_sums[at];
    board.publish_upwards(place, whole);
  } else {
    const Sum elders = board.elder_siblings(level, u64{place} >> level * family_bits);
    if (lane == 0) level_sums[level] = elders;
  }
  __syncthreads();

  sum = start;
  for (int at = levels; at-- > 0;) sum += level_sums[at];
  sum += earlier_strips + earlier_runs;
  bool fits = true;
  for (int at = 0; at < run; ++at) {
    const Sum before = sum;
    fits &= advance<is_unsigned>(sum, mine[at]);
    mine[at] = is_inclusive ? sum : before;
  }
  if (!fits) outcome->overflowed = 1;
  if ((first + lane * run) / run == (size - 1) / run) outcome->total = sum;
  __syncwarp();
#pragma unroll
  for (int step = 0; step < run; ++step) {
    const int at = step * family + lane;
    if (at < length) sums[first + at] = staged[warp][padded(at)];
  }
}

}  // namespace pc::scan
