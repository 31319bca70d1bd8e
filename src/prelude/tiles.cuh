#pragma once

// For kernels in which the threads of a block go round a loop together: tiles and walks.

#include "src/prelude/device.cuh"

namespace pc {

template <class Index>
__device__ Index at_most(Index value, Index limit) {
  return value < limit ? value : limit;
}

// The elements that one load of the loop gives to one side of a tile. `Lanes` threads lie along that side,
// and each has `Own` cells, `Lanes` apart. The block's `Threads` copy `Depth` trips at a time: into registers
// while one slab of shared memory is in use, and then into the other. All these numbers but `Own` are powers
// of two. Unless the elements are `Certain` to exist, those outside the array are left out.
template <class Element, class Held, class Index, int Threads, int Lanes, int Own, int Depth, bool AlongTrips,
          bool Certain>
class Stream {
  static constexpr int cells = Lanes * Own;
  // A thread's elements lie together in groups, so that one instruction reads 16 bytes.
  static constexpr int group = (Own & -Own) * sizeof(Held) < 16 ? Own & -Own : 16 / sizeof(Held);
  static constexpr int run = cells & -cells;  // Of the cells that neighbouring threads copy.
  // The padding spreads a cell's trips over the banks.
  static constexpr int pitch = cells == 1 ? 1 : cells + group;
  static constexpr int copies = (cells * Depth + Threads - 1) / Threads;

  // An offset inside the array comes out right in this, whatever wraps on the way.
  using Wrapping = decltype(bits_of(Index()));

  struct alignas(group * sizeof(Held)) Group {
    Held elements[group];
  };

 public:
  struct alignas(16) Slabs {
    Held elements[2 * Depth * pitch];
  };

  // `first` is the offset for the tile's first cell and first trip. Cells past `last_cell` repeat it.
  __device__ Stream(Slabs& slabs, const Element* data, Index size, i64 first, i64 per_trip, i64 per_cell = 0,
                    Index last_cell = 0)
      : slabs_(slabs.elements),
        next_(Certain ? data + first : data),
        size_(size),
        first_(first),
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
      const Index offset = opaque(offsets_[copy]);
      const bool is_wanted = has_slot(copy) && (IsWhole || trip(copy) < trips);
      if constexpr (Certain) {
        const Element* const element = next_ + offset;
        if (is_wanted) fetched_[copy] = *element;
      } else {
        const Wrapping place = first_ + static_cast<Wrapping>(offset);
        if (is_wanted && place < size_) fetched_[copy] = next_[place];
      }
    }
    if constexpr (Certain) next_ += per_slab_;
    first_ += static_cast<Wrapping>(per_slab_);
  }

  template <class Prepare>
  __device__ void publish(int slab, Prepare prepare) {
    Held* const own = slabs_ + slab * Depth * pitch + place_;
#pragma unroll
    for (int copy = 0; copy < copies; ++copy) {
      if (has_slot(copy)) own[place_of(copy * Threads)] = prepare(fetched_[copy]);
    }
  }
  __device__ void publish(int slab) {
    publish(slab, [](Element element) { return Held(element); });
  }

  // Takes one trip's elements for the thread at `lane`.
  __device__ void read(int slab, int step, int lane) {
    const Held* const own = slabs_ + (slab * Depth + step) * pitch + lane * group;
#pragma unroll
    for (int at = 0; at < Own / group; ++at)
      own_[at] = *reinterpret_cast<const Group*>(own + at * Lanes * group);
  }
  __device__ Held operator[](int cell) const { return own_[cell / group].elements[cell % group]; }
  // One element, of any thread.
  __device__ Held peek(int slab, int step, int lane, int cell) const {
    return slabs_[(slab * Depth + step) * pitch + (cell / group * Lanes + lane) * group + cell % group];
  }

 private:
  // A thread copies the slots `threadIdx.x + copy * Threads`. These functions only move a slot's bits about,
  // so they can be taken of each term apart, and one of those is a constant.
  static __device__ u32 trip_of(u32 slot) { return AlongTrips ? slot % Depth : slot / run % Depth; }
  static __device__ u32 cell_of(u32 slot) {
    const u32 place = slot / Depth;
    return AlongTrips ? (place / group / Lanes * group + place % group) * Lanes + place / group % Lanes
                      : slot / run / Depth * run + slot % run;
  }
  static __device__ u32 place_of(u32 slot) {
    const u32 cell = cell_of(slot);
    const u32 place = (cell / Lanes / group * Lanes + cell % Lanes) * group + cell / Lanes % group;
    return trip_of(slot) * pitch + (AlongTrips ? slot / Depth : place);
  }

  static __device__ int trip(int copy) { return trip_of(threadIdx.x) + trip_of(copy * Threads); }
  static __device__ bool has_slot(int copy) {
    return (copy + 1) * Threads <= cells * Depth || int(threadIdx.x) < cells * Depth % Threads;
  }

  Held* slabs_;
  const Element* next_;
  Wrapping size_;
  Wrapping first_;
  i64 per_slab_;
  u32 place_;
  Index offsets_[copies];
  Element fetched_[copies] = {};
  Group own_[Own / group];
};

struct TilePlace {
  int row;
  int column;
};

// Blocks are dealt to the multiprocessors in turn. So if those below the diagonal come first, then those on
// it and then those above, each gets an equal share of either triangle. In a vast grid that evens out by
// itself.
template <int Height, int Width>
__device__ TilePlace tile_by_diagonal(bool is_worth_it) {
  constexpr int most_rows = 128;
  const int rows = gridDim.y;
  const int columns = gridDim.x;
  int before = blockIdx.y * gridDim.x + blockIdx.x;
  for (int side = 0; side < 3 && is_worth_it && rows <= most_rows && columns <= most_rows; ++side) {
    for (int row = 0; row < rows; ++row) {
      const int below = at_most(row * Height / Width, columns);
      const int above = at_most(((row + 1) * Height + Width - 1) / Width, columns);
      const int first = side == 0 ? 0 : side == 1 ? below : above;
      const int count = (side == 0 ? below : side == 1 ? above : columns) - first;
      if (before < count) return {row, first + before};
      before -= count;
    }
  }
  return {int(blockIdx.y), int(blockIdx.x)};
}

template <class Value>
__device__ Value of_lane(Value value, int lane) {
  using Bits = decltype(bits_of(value));
  return bit_cast<Value>(static_cast<Bits>(__shfl_sync(~0U, bits_of(value), lane)));
}

// For a tile whose cells have bounds of their own. A barrier, after which each thread has the trips that any
// cell of the block makes, and those that all do.
template <int Threads, class Counter>
__device__ __forceinline__ void share_trips(Counter& begin, Counter& end, Counter& common_begin,
                                            Counter& common_end) {
  const auto join = [&](const Counter* others) {
    begin = at_most(begin, others[0]);
    end = end < others[1] ? others[1] : end;
    common_begin = common_begin < others[2] ? others[2] : common_begin;
    common_end = at_most(common_end, others[3]);
  };
  __shared__ Counter of_warps[Threads / 32][4];
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const int lane = threadIdx.x % 32 ^ distance;
    const Counter others[] = {of_lane(begin, lane), of_lane(end, lane), of_lane(common_begin, lane),
                              of_lane(common_end, lane)};
    join(others);
  }
  if (threadIdx.x % 32 == 0) {
    Counter* const own = of_warps[threadIdx.x / 32];
    own[0] = begin, own[1] = end, own[2] = common_begin, own[3] = common_end;
  }
  __syncthreads();
  for (const auto& others : of_warps) join(others);
  if (begin > end) begin = end = 0;
}

// A warp adds the product of a 16 by 4 and a 4 by 8 matrix to one of 16 by 8. Lane `4 * g + t` has rows `g`
// and `g + 8` at column `t` of the first, row `t` at column `g` of the second, and those rows at columns `2 *
// t` and `2 * t + 1` of the sums.
inline __device__ void add_product(double* upper, double* lower, double left_upper, double left_lower,
                                   double right) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
               : "d"(left_upper), "d"(left_lower), "d"(right));
#elif __CUDA_ARCH__ >= 800
  const auto add_half = [right](double* sums, double left) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                 : "+d"(sums[0]), "+d"(sums[1])
                 : "d"(left), "d"(right));
  };
  add_half(upper, left_upper);
  add_half(lower, left_lower);
#else
  const int lane = threadIdx.x % 32;
  for (int trip = 0; trip < 4; ++trip) {
    const double above = of_lane(left_upper, lane / 4 * 4 + trip);
    const double below = of_lane(left_lower, lane / 4 * 4 + trip);
    for (int column = 0; column < 2; ++column) {
      const double factor = of_lane(right, (lane % 4 * 2 + column) * 4 + trip);
      upper[column] += above * factor;
      lower[column] += below * factor;
    }
  }
#endif
}

// Adds eight trips from `step` on, on the tensor cores. Lanes take every second trip, which spreads them over
// the banks of shared memory.
template <int Rows, int Columns, class ByRow, class ByColumn>
__device__ void add_products(double (&sums)[Rows][Columns], double factor, ByRow& left, ByColumn& right,
                             int slab, int step, int row_lane, int column_lane) {
#pragma unroll
  for (int odd = 0; odd < 2; ++odd) {
    const int trip = step + column_lane % 4 * 2 + odd;
    left.read(slab, trip, row_lane);
    right.read(slab, trip, column_lane / 4 * 8 + row_lane % 8);
#pragma unroll
    for (int row = 0; row < Rows; row += 2) {
#pragma unroll
      for (int column = 0; column < Columns; column += 2) {
        add_product(&sums[row][column], &sums[row + 1][column], factor * left[row], factor * left[row + 1],
                    right[column / 2]);
      }
    }
  }
}

// A barrier at which the whole block learns whether the host has asked it to stop.
inline __device__ bool block_should_stop(volatile Fault* fault, int done) {
  return done % 32768 == 0 &&
         __syncthreads_or(threadIdx.x == 0 &&
                          (done != 0 || is_lookout() ? is_asked_to_stop(fault) : fault->cell == 0));
}

}  // namespace pc
