#pragma once

// What emitted CUDA needs beyond the number rules: errors, cheaper arithmetic and shared updates.

#include "src/prelude/base.hpp"
#include "src/prelude/fault.hpp"
#include "src/prelude/numbers.hpp"

namespace pc {

#ifndef PC_OPENCL
inline __device__ volatile Signals* signals_of(const volatile Fault* fault) {
  return reinterpret_cast<volatile Signals*>(fault->signals);
}

inline __device__ char* board_of(const Fault* fault) { return reinterpret_cast<char*>(fault->board); }

inline __device__ Log* log_of(const Fault* fault) { return reinterpret_cast<Log*>(fault->log); }
#endif

// Records an error, unless this cell or an earlier one has one. Of threads that run in lockstep only one
// then asks for the lock, so none waits for another.
template <class... Values>
__device__ __noinline__ void fail(Fault* fault, u64 cell, u32 site, Values... values) {
  if (*static_cast<volatile u64*>(&fault->cell) < cell || atomicMin(&fault->cell, cell) <= cell) return;
  const FaultValue packed[] = {fault_value(values)..., {}};
  do {
    if (*static_cast<volatile u64*>(&fault->cell) < cell) return;
  } while (atomicCAS(&fault->lock, 0U, 1U) != 0);
  __threadfence();
  if (*static_cast<volatile u64*>(&fault->cell) == cell) {
    fault->site = site;
    for (u32 index = 0; index != sizeof...(values); ++index) fault->values[index] = packed[index];
    signals_of(fault)->raised = 1;
  }
  __threadfence();
  atomicExch(&fault->lock, 0U);
}

// A thread's records are in the log in its own order. Nothing after an error is wanted.
template <class... Values>
__device__ __noinline__ void print(Fault* fault, u64 cell, u32 message, Values... values) {
  if (*static_cast<volatile u64*>(&fault->cell) < cell) return;
  const u64 record[] = {cell, message | u64{sizeof...(values)} << 32};
  const u64 size = 2 + 2 * sizeof...(values);
  Log* const log = log_of(fault);
  const u64 start = atomicAdd(&log->words, size);
  if (start + size > Log::most_words) {
    atomicMin(&log->kept_words, start);
    atomicMin(&log->lost_cell, cell);
    return;
  }
  u64* word = reinterpret_cast<u64*>(log + 1) + start;
  for (const u64 part : record) *word++ = part;
  ((*word++ = values.bits, *word++ = static_cast<u64>(values.tag)), ...);
}

// The host's memory is slow to read, so the first thread to hear of it tells the rest, as if cell 0 had
// failed.
inline __device__ bool is_asked_to_stop(volatile Fault* fault) {
  if (fault->cell == 0) return true;
  if (signals_of(fault)->stop == 0) return false;
  fault->cell = 0;
  return true;
}

// Some blocks ask the host at every chance, for all the others.
inline __device__ bool is_lookout() { return (blockIdx.x + blockIdx.y + blockIdx.z) % 256 == 0; }

// A thread's first look comes early, so that the cells which start after a stop end soon.
constexpr u32 trips_between_looks = 512;
[[maybe_unused]] constexpr u32 first_trip = trips_between_looks - 8;

// Hides a word from the optimiser, which then neither computes it again nor puts off loading it.
template <class Word>
__device__ Word opaque(Word word) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof word == 4) asm volatile("" : "+r"(word));
#endif
  return word;
}

// If this were inlined, ptxas would take each loop for a spin lock. It would then no longer have the lanes of
// a warp wait for each other after the loop.
inline __device__ __noinline__ bool has_reason_to_stop(volatile Fault* fault, u64 cell, u32 trips) {
  // Now and then there is such a loop. A lane that waits for an endless one may be about to fail.
  const u32 looks = trips % (32 * trips_between_looks) == 0 ? opaque(2U) : 0;
#pragma unroll 1
  for (u32 look = 0; look < looks; ++look) {
    if (fault->cell < cell) return true;
  }
  return fault->cell < cell ||
         ((is_lookout() || trips % (8 * trips_between_looks) == 0) && is_asked_to_stop(fault));
}

// Whether a cell should give up: the host asks for it, or an earlier cell has failed.
inline __device__ bool should_stop(volatile Fault* fault, u64 cell, u32& trips) {
  return ++trips % trips_between_looks == 0 && has_reason_to_stop(fault, cell, trips);
}

inline __device__ float fused(float left, float right, float addend) { return ::fmaf(left, right, addend); }
inline __device__ double fused(double left, double right, double addend) {
  return ::fma(left, right, addend);
}

template <class Real>
__device__ __noinline__ Real divide_out_of_line(Real value, Real divisor) {
  return value / divisor;
}

// A quotient by a constant from 2**-20 to 2**20, with the bits that `/` gives: the remainder of a first guess
// is exact, and one step with it rounds correctly. Near the ends of the range it might not be exact.
template <class Real>
__device__ Real divide_by_constant(Real value, Real divisor) {
  constexpr auto limit = static_cast<Real>(sizeof value == 4 ? 0x1p70 : 0x1p900);
  const auto size = static_cast<u32>(bits_of(value) >> (8 * sizeof value - 32)) << 1;
  const auto lowest = static_cast<u32>(bits_of(1 / limit) >> (8 * sizeof value - 32)) << 1;
  const auto highest = static_cast<u32>(bits_of(limit) >> (8 * sizeof value - 32)) << 1;
  const Real guess = mul(value, 1 / divisor);
  if (size - lowest < highest - lowest) return fused(fused(-guess, divisor, value), 1 / divisor, guess);
  return value == 0 ? guess : divide_out_of_line(value, divisor);
}

// For a value that is NaN or has no minus sign, and a positive limit. Integers order such bits alike, and
// compare them without the few units that work on doubles.
inline __device__ bool is_below(double value, double limit) { return bits_of(value) < bits_of(limit); }
inline __device__ bool is_at_most(double value, double limit) { return bits_of(value) <= bits_of(limit); }
inline __device__ bool is_at_least(double value, double limit) {
  constexpr u64 infinity = 0x7FFULL << 52;
  return bits_of(value) - bits_of(limit) <= infinity - bits_of(limit);
}
inline __device__ bool is_above(double value, double limit) {
  return is_at_least(value, bit_cast<double>(bits_of(limit) + 1));
}

// The hardware's own addition. Returns the old value.
template <class Element>
__device__ Element fetch_add(Element& element, Element amount) {
  return atomicAdd(&element, amount);
}
inline __device__ i64 fetch_add(i64& element, i64 amount) {
  return atomicAdd(reinterpret_cast<u64*>(&element), static_cast<u64>(amount));
}

// An element that other cells update too: read `seen`, compute, and repeat until `replace` succeeds.
template <class Element>
class Shared {
 public:
  Element seen;

  __device__ explicit Shared(Element& element) : seen(element), element_(&element) {
    // Its two words could be from different updates.
    if constexpr (sizeof(Element) == 16) swap_if_seen(seen);
  }

  __device__ bool replace(Element wanted) { return is_seen(wanted) || swap_if_seen(wanted); }

  // The same, but it asks the hardware even if nothing would change.
  __device__ bool swap_if_seen(Element wanted) {
    const Element found = compare_and_swap(wanted);
    const bool swapped = is_seen(found);
    seen = found;
    return swapped;
  }

 private:
  __device__ bool is_seen(Element value) const { return bits_of(value) == bits_of(seen); }

  __device__ Element compare_and_swap(Element wanted) {
    if constexpr (sizeof(Element) == 1) {
      return swap_byte(wanted);
    } else if constexpr (sizeof(Element) == 16) {
      return swap_under_lock(wanted);
    } else {
      using Bits = decltype(bits_of(wanted));
      return bit_cast<Element>(atomicCAS(reinterpret_cast<Bits*>(element_), bits_of(seen), bits_of(wanted)));
    }
  }

  // The hardware swaps no less than the aligned pair that holds the byte.
  __device__ Element swap_byte(Element wanted) {
    const u32 half = reinterpret_cast<u64>(element_) & 1;
    auto* const pair = reinterpret_cast<u16*>(element_ - half);
    const u32 shift = half * 8;
    const u32 change = (bits_of(seen) ^ bits_of(wanted)) << shift;
    u16 before = *static_cast<volatile u16*>(pair);
    while (static_cast<u8>(before >> shift) == bits_of(seen)) {
      const u16 found = atomicCAS(pair, before, static_cast<u16>(before ^ change));
      if (found == before) break;
      before = found;
    }
    return static_cast<Element>(before >> shift);
  }

  __device__ Element swap_under_lock(Element wanted) {
    auto* const words = reinterpret_cast<u64*>(element_);
    constexpr u64 locked = 1ULL << 62;  // The high word of a number is its small tag.
    Element found = 0;
    // Threads that run in lockstep leave a loop together, so the lock must be given back inside it.
    for (volatile bool is_done = false; !is_done;) {
      const u64 high = atomicExch(words + 1, locked);
      if (high == locked) continue;
      __threadfence();
      found = (static_cast<i128>(static_cast<i64>(high)) << 64) + *static_cast<volatile u64*>(words);
      const Element kept = found == seen ? wanted : found;
      *static_cast<volatile u64*>(words) = static_cast<u64>(kept);
      __threadfence();
      atomicExch(words + 1, static_cast<u64>(kept >> 64));
      is_done = true;
    }
    return found;
  }

  Element* element_;
};

}  // namespace pc
