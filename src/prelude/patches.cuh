#pragma once

// For kernels in which a thread takes a patch of cells.

#include "src/prelude/device.cuh"

namespace pc {

template <int Bytes>
struct alignas(Bytes) Words {
  u32 words[Bytes / 4];
};
template <>
struct Words<2> {
  u16 words[1];
};
template <>
struct Words<1> {
  u8 words[1];
};

// A thread's copy of part of an array: `Lines` runs of `Length` elements, which start at `first` and are
// `pitch` apart, and move `Chunk` elements at a time.
template <class Element, int Lines, int Length, int Chunk>
class Window {
 public:
  template <class Array>
  __device__ Window(const Array& array, i64 first, i64 pitch)
      : data_(array.data), first_(first), pitch_(pitch) {
    for (const i64 extent : array.extent) size_ *= extent;
  }

  // Whether all of it is in the array, and aligned if the array is.
  __device__ bool can_move() const {
    const i64 last = first_ + (Lines - 1) * pitch_;
    const u64 misplaced = first_ | (Lines > 1 ? pitch_ : 0);
    return first_ >= 0 && last >= 0 && first_ <= size_ - Length && last <= size_ - Length &&
           misplaced % Chunk == 0;
  }

  template <class Copy>
  __device__ void load(Copy* copy) const {
#pragma unroll
    for (int at = 0; at < Lines * Length; at += Chunk) {
      const Moved moved = *reinterpret_cast<const Moved*>(address(at));
      // All loads must be under way before the first branch of the first cell.
      Moved held;
#pragma unroll
      for (int word = 0; word < sizeof moved / sizeof moved.words[0]; ++word)
        held.words[word] = opaque<u32>(moved.words[word]);
      memcpy(copy + at, &held, sizeof held);
    }
  }

  __device__ void store(const Element* copy) const {
#pragma unroll
    for (int at = 0; at < Lines * Length; at += Chunk) {
      Moved moved;
      memcpy(&moved, copy + at, sizeof moved);
      *reinterpret_cast<Moved*>(address(at)) = moved;
    }
  }

  // For windows of one line that lie end to end down a block. All its threads call this, to load along
  // memory.
  template <int Across, int Down, class Copy>
  __device__ void load_through(Copy (&tile)[Across][Down * Length + 1], Copy* copy) const {
    const int across = threadIdx.x % Across;
    const int down = threadIdx.x / Across;
    const i64 corner = first_ - across * pitch_ - down * Length;
#pragma unroll
    for (int turn = 0; turn < Length; ++turn) {
      const u32 slot = turn * Across * Down + threadIdx.x;
      const u32 line = slot / (Down * Length);
      const u32 element = slot % (Down * Length);
      const i64 at = corner + line * pitch_ + element;
      if (static_cast<u64>(at) < static_cast<u64>(size_)) tile[line][element] = data_[at];
    }
    __syncthreads();
#pragma unroll
    for (int at = 0; at < Length; ++at) copy[at] = tile[across][down * Length + at];
  }

 private:
  using Moved = Words<Chunk * sizeof(Element)>;

  __device__ Element* address(int at) const { return data_ + first_ + at / Length * pitch_ + at % Length; }

  Element* data_;
  i64 first_;
  i64 pitch_;
  i64 size_ = 1;
};

// Runs `cell` for each cell of the patches that are on an edge. The warp shares them out, so all its threads
// call this.
template <int Rows, int Columns, class Row, class Column, class Cell>
__device__ __forceinline__ void share_edges(bool is_on_edge, Row first_row, Column first_column, Cell cell) {
#ifndef PC_OPENCL_WITHOUT_WARPS
  constexpr u32 all_lanes = ~0U;
  const u32 owners = __ballot_sync(all_lanes, is_on_edge);
  const int cells = __popc(owners) * Rows * Columns;
#pragma unroll 1
  for (int done = 0; done < cells; done += 32) {
    const int at = done + threadIdx.x % 32;
    const int owner = __fns(owners, 0, at / (Rows * Columns) + 1) % 32;
    const Row row = __shfl_sync(all_lanes, first_row, owner) + at / Columns % Rows;
    const Column column = __shfl_sync(all_lanes, first_column, owner) + at % Columns;
    if (at < cells) cell(row, column);
  }
#else
#pragma unroll 1
  for (int at = 0; is_on_edge && at < Rows * Columns; ++at)
    cell(first_row + at / Columns, first_column + at % Columns);
#endif
}

}  // namespace pc
