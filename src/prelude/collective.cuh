#pragma once

// What GPU threads need to work together: reductions, bins in shared memory, and time loops.

#include "src/prelude/array.hpp"
#include "src/prelude/fault.hpp"
#include "src/prelude/grid_barrier.cuh"
#include "src/prelude/tree.hpp"

#define PC_INLINE __attribute__((always_inline))

namespace pc {

// Takes the last counter off a cell's number. A division of 32 bits is much the quicker.
template <class Counter>
__device__ Counter take_counter(u64& rest, Counter extent) {
  const u64 whole = rest;
  rest = (whole | u64(extent)) >> 32 == 0 ? u32(whole) / u32(extent) : whole / u64(extent);
  return Counter(whole - rest * u64(extent));
}

template <class Counter>
__device__ u64 cells_along(Counter extent) {
  return extent > 0 ? extent : 0;
}

// Neighbouring elements that are loaded together.
template <class Element, int Cells>
struct alignas(sizeof(Element) * Cells < 16 ? sizeof(Element) * Cells : 16) Run {
  Element elements[Cells];
};

template <class Element>
struct WithoutConst {
  using Type = Element;
};
template <class Element>
struct WithoutConst<const Element> : WithoutConst<Element> {};
template <class Element>
using Plain = typename WithoutConst<Element>::Type;

template <int Cells, class Element, class Index>
__device__ bool starts_run(Array<Element, 1, Index> row, Index index) {
  return index <= row.extent[0] - Cells &&
         reinterpret_cast<u64>(&row[index]) % alignof(Run<Element, Cells>) == 0;
}

template <int Cells, class Element, class Index>
__device__ auto load_run(Array<Element, 1, Index> row, Index index) {
  using Loaded = Run<Plain<Element>, Cells>;
  using Word = Run<u32, alignof(Loaded) / sizeof(u32)>;
  return bit_cast<Loaded>(*reinterpret_cast<const Run<Word, sizeof(Loaded) / sizeof(Word)>*>(&row[index]));
}

// The runs of cells that one thread takes, by their first cells.
struct Walk {
  u64 first;
  u64 end;
  u64 stride;
};

// In no order that matters.
template <int Threads, int Cells>
__device__ Walk share_of(u64 cells) {
#ifndef PC_OPENCL_PROCESSOR
  return {(u64{blockIdx.x} * Threads + threadIdx.x) * Cells, cells, u64{gridDim.x} * Threads * Cells};
#else
  // Its threads run one after another, so each takes neighbouring cells.
  const u64 length = (cells / (u64{gridDim.x} * Threads * Cells) + 1) * Cells;
  const u64 first = (u64{blockIdx.x} * Threads + threadIdx.x) * length;
  return {first, min(first + length, cells), Cells};
#endif
}

// For a walk over neighbouring cells. It keeps the row and the column, so that no cell divides to find them.
template <class Counter, class Visit>
__device__ __forceinline__ void walk_rows(Walk walk, const bool& halted, Counter extent, u64& row,
                                          Counter& column, Visit visit) {
  if (walk.first >= walk.end) return;
  row = walk.first;
  column = take_counter(row, extent);
  for (u64 start = walk.first - column; start < walk.end && !halted; start += extent, ++row, column = 0) {
    for (const auto end = Counter(min(walk.end - start, u64(extent))); column < end && !halted; ++column)
      visit(start + column);
  }
}

// Cuts a long walk into stretches, and looks for the signal to stop before each.
template <class Visit>
__device__ __forceinline__ void walk_until_stopped(Walk walk, bool& halted, Fault* fault, Visit visit) {
  const u64 stretch = 4096 * walk.stride;
  const bool is_long = walk.first + stretch < walk.end;
  for (; walk.first < walk.end && !halted; walk.first += stretch) {
    halted = is_long && is_asked_to_stop(fault);
    visit(Walk{walk.first, min(walk.end, walk.first + stretch), walk.stride});
  }
}

// Loads for several runs before it uses the first, as memory is only kept busy by many loads at once. A run
// that cannot be loaded whole goes cell by cell.
template <int Batch, class CanLoad, class Load, class RunLoaded, class RunAlone>
__device__ __forceinline__ void walk_runs(Walk walk, const bool& halted, CanLoad can_load, Load load,
                                          RunLoaded run_loaded, RunAlone run_alone) {
  for (u64 first = walk.first; first < walk.end && !halted; first += Batch * walk.stride) {
    bool is_whole = Batch > 1 && first + (Batch - 1) * walk.stride < walk.end;
#pragma unroll
    for (int at = 0; at < Batch; ++at) is_whole &= can_load(first + at * walk.stride);
    if (is_whole) {
      decltype(load(first)) loaded[Batch];
#pragma unroll
      for (int at = 0; at < Batch; ++at) loaded[at] = load(first + at * walk.stride);
#pragma unroll
      for (int at = 0; at < Batch; ++at) run_loaded(first + at * walk.stride, loaded[at]);
      continue;
    }
#pragma unroll 1
    for (u64 place = first; place < min(walk.end, first + Batch * walk.stride); place += walk.stride) {
      can_load(place) ? run_loaded(place, load(place)) : run_alone(place);
    }
  }
}

// A fold over all cells, of a struct of 8-byte totals. Every thread of the grid makes the same calls.
template <int Threads, class Totals, class Fold>
class Reduction {
 public:
  __device__ Reduction(Totals nothing, Fold fold, Board* board, u64 words_to_skip)
      : nothing_(nothing),
        fold_(fold),
        partials_(reinterpret_cast<Totals*>(reinterpret_cast<u64*>(board + 1) + words_to_skip)) {}

  // `visit` takes a walk, and folds them into the totals that it is given.
  template <int Cells, class Visit>
  __device__ void sweep(u64 cells, Visit visit) {
    Totals mine = nothing_;
    visit(share_of<Threads, Cells>(cells), &mine);
    publish(blockIdx.x, mine);
    count_ = gridDim.x;
  }

  // Here it is given totals for each cell.
  template <int Cells, class Visit>
  __device__ void sweep_by_tree(u64 cells, Visit visit) {
    const Tree tree = Tree::of(cells);
    count_ = tree.spans(Threads * Cells);
    for (u32 span = blockIdx.x; span < count_; span += gridDim.x) {
      const u64 strand = (u64{span} * Threads + threadIdx.x) * Cells;
      Totals strands[Cells];
      for (Totals& totals : strands) totals = nothing_;
      visit(Walk{tree.first_cell(strand), tree.end_cell(strand), Tree::lanes}, strands);
      publish(span, in_pairs<Cells>(strands));
    }
  }

  // Once all blocks have swept.
  __device__ Totals total() const {
    constexpr u32 batch = sizeof(Totals) <= 16 ? 8 : 2;
    Totals of_round = nothing_;
    for (u32 round = 0; round * Threads * batch < count_; ++round) {
      const u32 first = (round * Threads + threadIdx.x) * batch;
      Totals mine[batch];
      for (u32 at = 0; at < batch; ++at) mine[at] = first + at < count_ ? partials_[first + at] : nothing_;
      const Totals all = across_block(in_pairs<batch>(mine));
      if (count_ <= Threads * batch) return all;
      if (threadIdx.x == round) of_round = all;
    }
    return across_block(of_round);
  }

 private:
  static constexpr int warps = Threads / 32;

  template <int Count>
  __device__ Totals in_pairs(const Totals* totals) const {
    if constexpr (Count == 1) {
      return *totals;
    } else {
      return fold_(in_pairs<Count / 2>(totals), in_pairs<Count / 2>(totals + Count / 2));
    }
  }

  static __device__ Totals of_lane(Totals totals, u32 lane) {
    u64 words[sizeof totals / sizeof(u64)];
    memcpy(words, &totals, sizeof totals);
    for (u64& word : words) word = __shfl_sync(~0U, word, lane);
    memcpy(&totals, words, sizeof totals);
    return totals;
  }

  // For the first lane.
  template <int Lanes>
  __device__ Totals across_lanes(Totals totals) const {
#pragma unroll
    for (u32 apart = 1; apart < Lanes; apart *= 2)
      totals = fold_(totals, of_lane(totals, threadIdx.x ^ apart));
    return totals;
  }

#ifndef PC_OPENCL_WITHOUT_WARPS
  __device__ Totals across_block(Totals totals) const {
    __shared__ Totals of_warp[warps];
    totals = across_lanes<32>(totals);
    __syncthreads();
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = totals;
    __syncthreads();
    return of_lane(across_lanes<warps>(of_warp[threadIdx.x % warps]), 0);
  }
#else
  // The same pairs, with few barriers. As many warps take their turn at once as have room.
  __device__ Totals across_block(Totals totals) const {
    constexpr u32 room = Threads * sizeof(Totals) <= 4096 ? Threads : 32;
    __shared__ Totals of_thread[room];
    __shared__ Totals of_warp[warps];
    const auto in_place = [&](Totals* all, u32 count) {
#pragma unroll 1
      for (u32 apart = 1; apart < count; apart *= 2) {
#pragma unroll 1
        for (u32 at = 0; at < count; at += 2 * apart) all[at] = fold_(all[at], all[at + apart]);
      }
      return all[0];
    };
#pragma unroll 1
    for (u32 first = 0; first < Threads; first += room) {
      const u32 place = threadIdx.x - first;
      if (place < room) of_thread[place] = totals;
      __syncthreads();
      if (place < room && place % 32 == 0) of_warp[threadIdx.x / 32] = in_place(of_thread + place, 32);
      __syncthreads();
    }
    if (threadIdx.x == 0) in_place(of_warp, warps);
    __syncthreads();
    return of_warp[0];
  }
#endif

  __device__ void publish(u32 place, Totals mine) const {
    const Totals all = across_block(mine);
    if (threadIdx.x == 0) partials_[place] = all;
  }

  Totals nothing_;
  Fold fold_;
  Totals* partials_;
  u32 count_ = 0;
};

inline __device__ bool is_outside_slice(const Board* board) {
  return board->blocks_of_slice != 0 && blockIdx.x - board->first_of_slice >= board->blocks_of_slice;
}

// Whether all other blocks have finished. If so, their writes can be seen, and the board is ready for another
// launch.
inline __device__ bool is_last_block(Board* board) {
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    fence();
    is_last = atomicInc(&board->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    fence();
  }
  return __syncthreads_or(is_last);
}

#ifndef PC_OPENCL
inline __device__ u32 dynamic_shared_bytes() {
  u32 bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}
#endif

// A block's sums for each element of an array, in an equal share of the launch's shared memory. There are as
// many copies as fit, up to one for each lane, which then never meet in a bank. With no room there are none.
template <class Element, class Bin>
class Bins {
 public:
  template <int Rank, class Index>
  __device__ Bins(Array<Element, Rank, Index> array, u32 share, u32 shares) : elements_(array.data) {
    extern __shared__ u64 shared_words[];
    const u32 words = dynamic_shared_bytes() / sizeof(u64) / shares;
    const u32 room = words * sizeof(u64) / sizeof(Bin);
    u64 size = 1;
    for (const Index extent : array.extent) size *= extent;
    size_ = size <= room ? size : 0;
    copies_ = size_ == 0 ? 0 : 1U << (31 - __clz(min(room / size_, 32U)));
    bins_ = reinterpret_cast<Bin*>(shared_words + share * words);
    for (u32 at = threadIdx.x; at < size_ * copies_; at += blockDim.x) bins_[at] = 0;
    __syncthreads();
  }

  __device__ __attribute__((pure)) bool exist() const { return copies_ != 0; }

  // These say whether they took the amount.
  __device__ bool add(const Element& element, Bin amount) const {
    if (copies_ != 0) add_to(bin_for(element), amount);
    return copies_ != 0;
  }

  template <class Flush>
  __device__ bool add(const Element& element, u64 amount, Flush flush) const {
    if (copies_ == 0 || amount >> 32 != 0) return false;
    if (add_to(bin_for(element), u32(amount)) + amount >> 32 != 0) flush(&element - elements_, u64{1} << 32);
    return true;
  }

  template <class Sum, class Flush>
  __device__ void empty_into(Flush flush) const {
    __syncthreads();
    for (u32 at = threadIdx.x; at < size_; at += blockDim.x) {
      Sum sum = 0;
      for (u32 copy = 0; copy < copies_; ++copy) sum += bins_[at * copies_ + ((at + copy) & (copies_ - 1))];
      if (sum != 0) flush(at, sum);
    }
  }

 private:
  // Gives the old value. A processor runs the threads of a block in turn.
  static __device__ Bin add_to(Bin* bin, Bin amount) {
#ifdef PC_OPENCL_PROCESSOR
    const Bin old = *bin;
    *bin = old + amount;
    return old;
#else
    return atomicAdd(bin, amount);
#endif
  }

  __device__ Bin* bin_for(const Element& element) const {
    return bins_ + (threadIdx.x & (copies_ - 1)) + u32(&element - elements_) * copies_;
  }

  Element* elements_;
  Bin* bins_;
  u32 size_;
  u32 copies_;
};

// One thread's place in serial code that all threads run alike, in a launch whose blocks all run at once.
class Steps : public GridBarrier {
 public:
  // Errors are ranked by their cell, counted through all nests so far.
  u64 cells_before = 0;

  __device__ Steps(Board* board, const Fault* fault) : GridBarrier(board), fault_(fault) {}

  static __device__ bool leads() { return blockIdx.x == 0 && threadIdx.x == 0; }

  // For each trip of a serial loop. Now and then all meet, to hear of an error or of the host's signal to
  // stop.
  __device__ bool may_go_on(bool has_halted) {
    cells_before += cells_of_trip;
    if (cells_before < next_look_) return true;
    next_look_ = cells_before + cells_between_looks;
    return meet(has_halted || (leads() && signals_of(fault_)->stop != 0));
  }

 private:
  static constexpr u64 cells_of_trip = 1 << 15;
  static constexpr u64 cells_between_looks = 1 << 25;

  const Fault* fault_;
  u64 next_look_ = cells_between_looks;
};

}  // namespace pc
