#pragma once

// A radix sort that reads the keys once to count all their digits, and then once for each pass. `Key` is
// declared above, and so is `Count`, which has two bits to spare.

#include "runtime/collective/sort_keys.hpp"

namespace pc::sort {

constexpr u32 whole_warp = ~0U;
constexpr int warps = threads / 32;
constexpr int places = sizeof(Key);

// `census` has a count for each digit at each place, and then one that is not zero if there is a NaN.
extern "C" __global__ void __launch_bounds__(threads)
    count_digits(const Key* __restrict__ numbers, u64 size, Coding<Key> coding, u64* __restrict__ census) {
  constexpr int batch = 8;
  __shared__ u32 counts[places * digits];
  for (int at = threadIdx.x; at < places * digits; at += threads) counts[at] = 0;
  __syncthreads();
  for (u64 first = u64{blockIdx.x} * threads * batch + threadIdx.x; first < size;
       first += u64{gridDim.x} * threads * batch) {
    Key bits[batch];
    for (int at = 0; at < batch; ++at)
      bits[at] = first + at * threads < size ? numbers[first + at * threads] : 0;
#pragma unroll
    for (int at = 0; at < batch; ++at) {
      if (first + at * threads >= size) break;
      if (coding.is_nan(bits[at])) census[places * digits] = 1;
      for (int place = 0; place < places; ++place) {
        atomicAdd(&counts[place * digits + coding.digit(coding.key(bits[at]), place)], 1U);
      }
    }
  }
  __syncthreads();
  for (int at = threadIdx.x; at < places * digits; at += threads) {
    if (counts[at] != 0) atomicAdd(&census[at], u64{counts[at]});
  }
}

// What a tile publishes for a digit: first its own count, then that of all tiles up to it.
constexpr Count own = Count{1} << (sizeof(Count) * 8 - 2);
constexpr Count running = own << 1;

inline __device__ Count count_in_earlier_tiles(const volatile Count* slot, u32 place) {
  Count total = 0;
  for (; place > 0; --place) {
    slot -= digits;
    Count seen = 0;
    while (seen == 0) seen = *slot;
    total += seen & (own - 1);
    if (seen & running) break;
  }
  return total;
}

// The lanes that have the same digit. The hardware's own match takes a step for each distinct value.
inline __device__ u32 lanes_alike(u32 digit) {
  u32 alike = whole_warp;
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    u32 agree;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff;"
        "  @!set not.b32 %0, %0; }"
        : "=r"(agree)
        : "r"(digit & 1U << bit));
    alike &= agree;
  }
  return alike;
}

// Counts a key for each lane, and gives how many with its digit the warp has had before it.
inline __device__ u32 rank_in_warp(u32* counts, u32 digit, int lane) {
  const u32 alike = lanes_alike(digit);
  const int last = 31 - __clz(alike);
  const u32 before = __popc(alike & ((1U << lane) - 1));
  u32 earlier = 0;
  if (lane == last) earlier = atomicAdd(&counts[digit], before + 1);
  return __shfl_sync(whole_warp, earlier, last) + before;
}

// For all threads: the sum of the values of those before it.
inline __device__ u32 sum_before(u32 value) {
  __shared__ u32 warp_sums[warps];
  u32 sum = value;
  for (int apart = 1; apart < 32; apart *= 2) {
    const u32 earlier = __shfl_up_sync(whole_warp, sum, apart);
    if (threadIdx.x % 32 >= apart) sum += earlier;
  }
  if (threadIdx.x % 32 == 31) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  for (int warp = 0; warp < warps; ++warp) sum += warp < threadIdx.x / 32 ? warp_sums[warp] : 0;
  return sum - value;
}

// A block sorts its tile in shared memory, learns from earlier tiles where each digit's keys go, and writes
// them in runs. `starts` is by digit. `board` is all zero: a row that deals out the tiles, then a row for
// each tile.
extern "C" __global__ void __launch_bounds__(threads, 2)
    distribute(const Key* __restrict__ source, Key* __restrict__ target, u64 size, Coding<Key> coding,
               Pass pass, const u64* __restrict__ starts, Count* board) {
  __shared__ union {
    u32 counts[warps][digits];
    Key keys[tile];
  } shared;
  __shared__ Count shifts[digits];  // From a key's place in the tile to its place in the target.
  __shared__ u32 dealt;
  const int lane = threadIdx.x % 32;
  u32* const counts = shared.counts[threadIdx.x / 32];
  if (threadIdx.x == 0) dealt = atomicAdd(board, Count{1});
  for (int digit = lane; digit < digits; digit += 32) counts[digit] = 0;
  __syncthreads();

  // The last tile is filled up with keys that stay at its end.
  const u32 place = dealt;
  const int length = min(size - u64{place} * tile, u64{tile});
  const int first = (threadIdx.x - lane) * keys_of_thread + lane;
  source += u64{place} * tile + first;
  Key keys[keys_of_thread];
  u32 ranks[keys_of_thread];
  const Key filler = pass.reads_bits ? coding.bits(~Key{}) : ~Key{};
  for (int at = 0; at < keys_of_thread; ++at) keys[at] = first + at * 32 < length ? source[at * 32] : filler;
  if (pass.reads_bits) {
    for (Key& key : keys) key = coding.key(key);
  }
#pragma unroll
  for (int at = 0; at < keys_of_thread; ++at) {
    const u32 digit = coding.digit(keys[at], pass.place);
    ranks[at] = rank_in_warp(counts, digit, lane) << digit_bits | digit;
  }
  __syncthreads();

  const bool has_digit = threadIdx.x < digits;
  volatile Count* const slot = board + (u64{place} + 1) * digits + threadIdx.x;
  u32 count = 0;
  if (has_digit) {
    for (int warp = 0; warp < warps; ++warp) count += shared.counts[warp][threadIdx.x];
    *slot = count | own;
  }
  const u32 start = sum_before(count);
  if (has_digit) {
    u32 next = start;
    for (int warp = 0; warp < warps; ++warp) {
      const u32 in_warp = shared.counts[warp][threadIdx.x];
      shared.counts[warp][threadIdx.x] = next;
      next += in_warp;
    }
  }
  __syncthreads();
  for (u32& rank : ranks) rank = (rank >> digit_bits) + counts[rank % digits];
  __syncthreads();
  for (int at = 0; at < keys_of_thread; ++at) shared.keys[ranks[at]] = keys[at];
  if (has_digit) {
    const Count earlier = count_in_earlier_tiles(slot, place);
    *slot = (earlier + count) | running;
    shifts[threadIdx.x] = starts[threadIdx.x] + earlier - start;
  }
  __syncthreads();

#pragma unroll
  for (int step = 0; step < keys_of_thread; ++step) {
    const int at = step * threads + threadIdx.x;
    const Key key = shared.keys[at];
    const Count to = shifts[coding.digit(key, pass.place)] + at;
    if (at < length) target[to] = pass.writes_bits ? coding.bits(key) : key;
  }
}

}  // namespace pc::sort
