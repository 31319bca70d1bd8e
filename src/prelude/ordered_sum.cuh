#pragma once

// The rounds of ordered_sum.hpp on a GPU, in a launch whose blocks all run at once. A warp takes a group, and
// each of its lanes a leaf.

#include "src/prelude/grid_barrier.cuh"
#include "src/prelude/ordered_sum.hpp"

namespace pc::ordered {

struct Warp {
  static constexpr u32 lanes = 32;
  static constexpr u32 all = ~0U;

  static __device__ u32 lane() { return threadIdx.x % lanes; }
  // In its block. The shuffle tells the compiler that a branch on it keeps the lanes together.
  static __device__ u32 number() { return __shfl_sync(all, threadIdx.x / lanes, 0); }

  template <class Value>
  static __device__ __forceinline__ Value of_lane(Value value, u32 source) {
    constexpr u32 count = sizeof value / sizeof(u64);
    struct Words {
      u64 word[count];
    } words = bit_cast<Words>(value);
#pragma unroll
    for (u32 at = 0; at < count; ++at) words.word[at] = __shfl_sync(all, words.word[at], source);
    return bit_cast<Value>(words);
  }

  // Composes the values of the first lanes, in their order, and gives that to all. It is seldom called,
  // and its copies would take long to compile.
  template <class Value>
  static __device__ __noinline__ Value composed(Value value, u64 count = lanes) {
#pragma unroll 1
    for (u32 apart = 1; apart < lanes; apart *= 2) {
      const Value next = of_lane(value, lane() + apart);
      if (lane() + apart < count) value = value.then(next);
    }
    return of_lane(value, 0);
  }

  template <class Value>
  struct Fetched {
    Value mine;
    __device__ __forceinline__ Value operator[](u64 at) const { return of_lane(mine, at); }
  };

  template <class Value>
  static __device__ __forceinline__ Fetched<Value> fetch(const Value* values, u64 count) {
    return {values[lesser(lane(), count - 1)]};
  }

  // Memory's latency is paid once for each leaf.
  template <class Term, class Element, class Fold>
  static __device__ __forceinline__ Element fold(const Term* terms, u64 count, Element element, Fold step) {
    constexpr u32 rows = leaf_terms / lanes;
#pragma unroll 1
    for (u64 first = 0; first < count; first += leaf_terms) {
      Term mine[rows];
#pragma unroll
      for (u32 row = 0; row < rows; ++row) mine[row] = terms[lesser(first + row * lanes + lane(), count - 1)];
#pragma unroll 1
      for (int left = lesser(leaf_terms, count - first); left > 0; left -= lanes) {
        if (left >= lanes) {
#pragma unroll 8
          for (u32 at = 0; at < lanes; ++at) element = step(element, __shfl_sync(all, mine[0], at));
        } else {
#pragma unroll 1
          for (int at = 0; at < left; ++at) element = step(element, __shfl_sync(all, mine[0], at));
        }
#pragma unroll
        for (u32 row = 1; row < rows; ++row) mine[row - 1] = mine[row];
      }
    }
    return element;
  }
};

// Only this many warps of a block take groups, as each needs a tile of shared memory.
constexpr u32 working_warps = 8;
constexpr u32 row_bytes = 128;

inline __device__ void* tile_of_warp() {
  __shared__ double tiles[working_warps][Warp::lanes * (row_bytes / sizeof(double) + 1)];
  return tiles[threadIdx.x / Warp::lanes];
}

// Spreads the parts over the blocks first.
template <class Visit>
__device__ __forceinline__ void for_each_part(u64 parts, Visit visit) {
  const u32 warp = Warp::number();
  if (warp >= working_warps) return;
#pragma unroll 1
  for (u64 part = warp * gridDim.x + blockIdx.x; part < parts; part += working_warps * gridDim.x) visit(part);
}

// Gives each lane the terms of its leaf in order, as `Value`s. They pass through a tile, so that the warp
// still reads whole lines. If there are `results`, they get what `take` leaves in the place of each term.
template <class Value, class Term, class Take>
__device__ __forceinline__ void read_leaves(const Term* terms, u32 count, Take take,
                                            Value* results = nullptr) {
  constexpr u32 width = row_bytes / sizeof(Value);
  constexpr u32 rows_at_once = Warp::lanes / width;
  constexpr u32 pitch = width + 1;
  const u32 row = Warp::lane() / width;
  const u32 column = Warp::lane() % width;
  Value* const across = static_cast<Value*>(tile_of_warp()) + row * pitch + column;
  Value* const along = static_cast<Value*>(tile_of_warp()) + Warp::lane() * pitch;
#pragma unroll 1
  for (u32 first = row * leaf_terms + column; first < (row + 1) * leaf_terms; first += width) {
    Term loaded[width];
    if (count == group_terms) {
#pragma unroll
      for (u32 pass = 0; pass < width; ++pass)
        loaded[pass] = (terms + first)[pass * rows_at_once * leaf_terms];
    } else {
#pragma unroll
      for (u32 pass = 0; pass < width; ++pass) {
        const u32 at = first + pass * rows_at_once * leaf_terms;
        loaded[pass] = at < count ? terms[at] : Term(-0.0);
      }
    }
#pragma unroll
    for (u32 pass = 0; pass < width; ++pass) across[pass * rows_at_once * pitch] = loaded[pass];
    __syncwarp();
#pragma unroll
    for (u32 at = 0; at < width; ++at) take(along[at]);
    __syncwarp();
    if (!results) continue;
#pragma unroll
    for (u32 pass = 0; pass < width; ++pass) {
      const u32 at = first + pass * rows_at_once * leaf_terms;
      if (at < count) results[at] = across[pass * rows_at_once * pitch];
    }
  }
}

// Every thread of the grid makes the same calls, and gets the same result. The terms must have been written
// before the last meeting, and may be overwritten as soon as a call returns.
template <class Real, class Term>
class GridFold {
 public:
  // `memory` has bytes_of_workspace(most_terms).
  __device__ GridFold(GridBarrier& grid, u8* memory, u64 most_terms)
      : grid_(grid),
        reports_(reinterpret_cast<Progress*>(memory)),
        most_terms_(most_terms),
        round_(memory + 2 * sizeof(Progress), most_terms) {}

  template <class Fold>
  __device__ Real one_by_one(const Term* terms, u64 count, Real start, Fold step) {
    return from_first_warp([&] { return Progress{Warp::fold(terms, count, start, step), count}; }).sum;
  }

  template <bool WritesSums = false>
  __device__ Real sum(const Term* terms, u64 count, Real start, PrefixSums prefix = {}) {
    constexpr u64 fewest_terms = 2048;  // Below this, one warp is done before a round would be.
    if (!WritesSums && count < fewest_terms) return one_by_one(terms, count, start, Step<Real>{});
    for (u64 done = 0, length = most_terms_; done < count;) {
      round_.terms = terms + done;
      round_.count = lesser(length, count - done);
      measure();
      Progress progress{0, round_.count};
      if (WritesSums || !tops_before(round_.size_of(tops)).advance(start)) {
        probe(start);
        progress = from_first_warp([&] { return Walker<Warp, Real, Term>(round_, start).through_round(); });
        start = progress.sum;
      }
      if constexpr (WritesSums) write_sums({prefix.sums + done, prefix.is_inclusive}, progress.terms);
      done += progress.terms;
      length = progress.next_length(most_terms_);
    }
    return start;
  }

 private:
  // A slow block may still be reading the last report, so there are two.
  template <class Work>
  __device__ Progress from_first_warp(Work work) {
    Progress* const report = reports_ + grid_.meetings % 2;
    if (blockIdx.x == 0 && Warp::number() == 0) *report = work();
    grid_.meet();
    return *report;
  }

  template <class Value, class Take>
  __device__ void read_group(u64 group, Take take, Value* results = nullptr) const {
    const u64 first = group * group_terms;
    read_leaves<Value>(round_.terms + first, lesser(group_terms, round_.count - first), take, results);
  }

  __device__ Node<Real>& own_child(Level level, u64 parent) const {
    return round_.nodes[level][parent * fan_out + Warp::lane()];
  }

  __device__ void measure() {
    for_each_part(round_.size_of(groups), [&](u64 group) {
      Measurer<Term> measurer;
      read_group<Term>(group, [&](Term term) { measurer.take(term); });
      own_child(leaves, group).measure = measurer.result();
      round_.nodes[groups][group].measure = Warp::composed(measurer.result());
    });
    grid_.meet();
    for_each_part(round_.size_of(tops), [&](u64 top) {
      round_.nodes[tops][top].measure =
          Warp::composed(own_child(groups, top).measure, round_.children(groups, top));
    });
    grid_.meet();
  }

  static __device__ Measure measure_of(const Node<Real>* nodes, u64 count) {
    Measure mine = Measure::of_nothing();
#pragma unroll 4
    for (u64 at = Warp::lane(); at < count; at += Warp::lanes) mine = mine.then(nodes[at].measure);
    return Warp::composed(mine);
  }
  __device__ Measure tops_before(u64 top) const { return measure_of(round_.nodes[tops], top); }

  static __device__ double total_of_earlier_lanes(double own) {
    for (u32 apart = 1; apart < Warp::lanes; apart *= 2) {
      const double earlier = __shfl_up_sync(Warp::all, own, apart);
      if (Warp::lane() >= apart) own += earlier;
    }
    own = __shfl_up_sync(Warp::all, own, 1);
    return Warp::lane() == 0 ? 0 : own;
  }

  __device__ void probe(Real start) {
    for_each_part(round_.size_of(groups), [&](u64 group) {
      const u64 top = group / fan_out;
      Node<Real> leaf{own_child(leaves, group).measure};
      Probe<Real> probe(start + tops_before(top).total +
                        measure_of(round_.nodes[groups] + top * fan_out, group % fan_out).total +
                        total_of_earlier_lanes(leaf.measure.total));
      read_group<Term>(group, [&](Term term) { probe.take(term); });
      own_child(leaves, group).shift = leaf.shift = probe.result();
      round_.nodes[groups][group].shift = Warp::composed(leaf, round_.children(leaves, group)).shift;
    });
    grid_.meet();
    for_each_part(round_.size_of(tops), [&](u64 top) {
      round_.nodes[tops][top].shift =
          Warp::composed(own_child(groups, top), round_.children(groups, top)).shift;
    });
    grid_.meet();
  }

  // Of the first terms of the round.
  __device__ void write_sums(PrefixSums prefix, u64 count) {
    const u64 walked_groups = nodes_over(count, groups);
    for_each_part(nodes_over(count, tops), [&](u64 top) {
      Walker<Warp, Real, Term>(round_, round_.top_starts[top])
          .template cross<groups>(top * fan_out, lesser(fan_out, walked_groups - top * fan_out),
                                  [&](u64 group, Real sum) { round_.group_starts[group] = sum; });
    });
    grid_.meet();
    for_each_part(walked_groups, [&](u64 group) {
      double mine = 0;
      Walker<Warp, Real, Term>(round_, round_.group_starts[group])
          .template cross<leaves>(group * fan_out, round_.children(leaves, group), [&](u64 leaf, Real sum) {
            if (leaf % fan_out == Warp::lane()) mine = sum;
          });
      read_group<double>(
          group, [&](double& term) { term = prefix.take(mine, term); }, prefix.sums + group * group_terms);
    });
  }

  GridBarrier& grid_;
  Progress* reports_;
  u64 most_terms_;
  Round<Real, Term> round_;
};

// For a nest of a time loop, whose cells have left their terms in the log. The workspace follows it.
template <Operation Kind, class Real>
__device__ __noinline__ Real fold_log(GridBarrier& grid, double* log, u64 first, u64 count, Real start) {
  GridFold<Real, double> fold(grid, reinterpret_cast<u8*>(log + terms_of_log), terms_of_log);
  const double* const terms = log + first;
  if constexpr (Kind == Operation::Sum) {
    return fold.sum(terms, count, start);
  } else {
    return fold.one_by_one(terms, count, start, Step<Real, double, Kind>{});
  }
}

}  // namespace pc::ordered
