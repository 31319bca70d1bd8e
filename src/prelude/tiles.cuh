#pragma once

// For kernels in which a block takes a tile of cells round a loop together.

#include "src/prelude/device.cuh"

namespace pc {

template <class Index>
__device__ Index at_most(Index value, Index limit) {
  return value < limit ? value : limit;
}

// The elements that one load of the loop gives to one side of a tile. `Lanes` threads lie along that side,
// and each has `Own` cells, `Lanes` apart. The block's `Threads` copy `Depth` trips at a time: into registers
// while one slab of shared memory is in use, and then into the other. All these numbers are powers of two.
template <class Element, class Held, class Index, int Threads, int Lanes, int Own, int Depth, bool AlongTrips>
class Stream {
  static constexpr int cells = Lanes * Own;
  // A thread's elements lie together in groups, so that one instruction reads 16 bytes.
  static constexpr int group = Own * sizeof(Held) < 16 ? Own : 16 / sizeof(Held);
  // The padding spreads a cell's trips over the banks.
  static constexpr int pitch = cells == 1 ? 1 : cells + group;
  static constexpr int copies = (cells * Depth + Threads - 1) / Threads;

  struct alignas(group * sizeof(Held)) Group {
    Held elements[group];
  };

 public:
  struct alignas(16) Slabs {
    Held elements[2 * Depth * pitch];
  };

  // `first` is for the tile's first cell and first trip. Cells past `last_cell` repeat it.
  __device__ Stream(Slabs& slabs, const Element* first, i64 per_trip, i64 per_cell = 0, Index last_cell = 0)
      : slabs_(slabs.elements),
        next_(first),
        per_slab_(per_trip * Depth),
        place_(opaque(place_of(threadIdx.x))) {
#pragma unroll
    for (int copy = 0; copy < copies; ++copy) {
      const auto cell = at_most<Index>(cell_of(threadIdx.x) + cell_of(copy * Threads), last_cell);
      offsets_[copy] = opaque(static_cast<Index>(trip(copy) * per_trip + cell * per_cell));
    }
  }

  // Starts to load the next slab: all of it, or the trips that are left.
  template <bool IsWhole>
  __device__ void fetch(int trips = Depth) {
#pragma unroll
    for (int copy = 0; copy < copies; ++copy) {
      const Element* const element = next_ + opaque(offsets_[copy]);
      if (has_slot() && (IsWhole || trip(copy) < trips)) fetched_[copy] = *element;
    }
    next_ += per_slab_;
  }

  __device__ void publish(int slab) {
    Held* const own = slabs_ + slab * Depth * pitch + place_;
#pragma unroll
    for (int copy = 0; copy < copies; ++copy) {
      if (has_slot()) own[place_of(copy * Threads)] = Held(fetched_[copy]);
    }
  }

  // Takes one trip's elements for the thread at `lane`.
  __device__ void read(int slab, int step, int lane) {
    const Held* const own = slabs_ + (slab * Depth + step) * pitch + lane * group;
#pragma unroll
    for (int at = 0; at < Own / group; ++at)
      own_[at] = *reinterpret_cast<const Group*>(own + at * Lanes * group);
  }
  __device__ Held operator[](int cell) const { return own_[cell / group].elements[cell % group]; }

 private:
  // A thread copies the slots `threadIdx.x + copy * Threads`. These functions only move a slot's bits about,
  // so they can be taken of each term apart, and one of those is a constant.
  static __device__ u32 trip_of(u32 slot) { return AlongTrips ? slot % Depth : slot / cells; }
  static __device__ u32 cell_of(u32 slot) {
    const u32 place = slot / Depth;
    return AlongTrips ? (place / group / Lanes * group + place % group) * Lanes + place / group % Lanes
                      : slot % cells;
  }
  static __device__ u32 place_of(u32 slot) {
    const u32 cell = cell_of(slot);
    const u32 place = (cell / Lanes / group * Lanes + cell % Lanes) * group + cell / Lanes % group;
    return trip_of(slot) * pitch + (AlongTrips ? slot / Depth : place);
  }

  static __device__ int trip(int copy) { return trip_of(threadIdx.x) + trip_of(copy * Threads); }
  static __device__ bool has_slot() { return cells * Depth >= Threads || threadIdx.x < cells * Depth; }

  Held* slabs_;
  const Element* next_;
  i64 per_slab_;
  u32 place_;
  Index offsets_[copies];
  Element fetched_[copies] = {};
  Group own_[Own / group];
};

// A barrier at which the whole block learns whether the host has asked it to stop.
inline __device__ bool block_should_stop(volatile Fault* fault, int done) {
  return done % 32768 == 0 &&
         __syncthreads_or(threadIdx.x == 0 &&
                          (done != 0 || is_lookout() ? is_asked_to_stop(fault) : fault->cell == 0));
}

}  // namespace pc
