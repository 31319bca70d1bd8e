#pragma once

// Meetings and atomic functions, in a block of `Threads`.
//
// A thread that fails just ends, and the hardware does not wait for one that has. So the others count heads
// at each meeting, and end too before they use what it never gave them.

#include "src/prelude/device.cuh"
#include "src/prelude/warp.hpp"

namespace pc {

inline __device__ u32 thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// The few short loops of a reduction are over before the first look for a signal to stop, so they unroll.
[[maybe_unused]] constexpr u32 first_trip_of_block = trips_between_looks - 64;

// Where the next stretch of a loop ends. A whole one counts as its trips.
template <class Counter>
__device__ Counter stretch_from(Counter next, Counter end, u32& trips) {
  constexpr u32 stretch = 128;
  if (static_cast<u64>(end) - static_cast<u64>(next) <= stretch) return end;
  trips |= stretch - 1;
  return next + stretch;
}

// The last warp may lack some.
template <int Threads>
__device__ u32 lanes_of_warp() {
  constexpr int whole = Threads / warp_size * warp_size;
  const int thread = thread_in_block();
  return whole == Threads || thread < whole ? ~0U : (1U << Threads % warp_size) - 1;
}

// Whether the whole warp has come to this meeting. All meetings start with it, so that lanes at different
// ones find each other here.
template <int Threads>
__device__ bool warp_meets(u32 meeting) {
  return __match_any_sync(lanes_of_warp<Threads>(), meeting) == lanes_of_warp<Threads>();
}

// A barrier, which says whether all threads have come.
template <int Threads>
__device__ bool block_meets(u32 meeting) {
  return warp_meets<Threads>(meeting) && __syncthreads_count(1) == Threads;
}

template <int Threads>
__device__ u32 ballot(bool condition) {
  return __ballot_sync(lanes_of_warp<Threads>(), condition);
}

// A lane that the warp lacks gives the reader's own value.
template <int Threads, class Word>
__device__ Word shuffle_in_short_warp(Word word, int (*source_of)(int, int, int), int by, int width) {
  const u32 lanes = lanes_of_warp<Threads>();
  const int lane = thread_in_block() % warp_size;
  const int source = source_of(lane, by, width);
  return __shfl_sync(lanes, word, (lanes >> source & 1) != 0 ? source : lane);
}

#define PC_SHUFFLE(name, instruction, source_of)                                                       \
  template <int Threads, class Value>                                                                  \
  __device__ Value name(Value value, int by, int width) {                                              \
    if constexpr (sizeof value == 16) {                                                                \
      const u64 low = name<Threads>(static_cast<u64>(value), by, width);                               \
      return (static_cast<i128>(name<Threads>(static_cast<i64>(value >> 64), by, width)) << 64) + low; \
    } else if constexpr (Threads % warp_size == 0) {                                                   \
      return instruction(~0U, value, by, width);                                                       \
    } else {                                                                                           \
      return shuffle_in_short_warp<Threads>(value, source_of, by, width);                              \
    }                                                                                                  \
  }

PC_SHUFFLE(shuffle, __shfl_sync, source_of_shuffle);
PC_SHUFFLE(shuffle_up, __shfl_up_sync, source_of_shuffle_up);
PC_SHUFFLE(shuffle_down, __shfl_down_sync, source_of_shuffle_down);
PC_SHUFFLE(shuffle_xor, __shfl_xor_sync, source_of_shuffle_xor);

#undef PC_SHUFFLE

// Of integers. They return the old value.
template <class Element>
__device__ Element fetch_min(Element& element, Element rival) {
  return atomicMin(&element, rival);
}
template <class Element>
__device__ Element fetch_max(Element& element, Element rival) {
  return atomicMax(&element, rival);
}

}  // namespace pc
