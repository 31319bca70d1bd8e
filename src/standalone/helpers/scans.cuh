#pragma once

// Running totals, each by one launch.

#include "src/standalone/helpers/ordering.cuh"
#include "src/standalone/helpers/plain_call.cuh"

namespace pc {

// The values that a scan reads, or the totals that it writes.
struct Stretch {
  Buffer& array;
  i64 first;
};

// It follows the board.
struct IntegerScan {
  static constexpr int threads = 256;
  static constexpr int most_blocks = 1024;

  i64 total;
  int has_overflowed;
  i128 totals_of_blocks[most_blocks];
};

// Gives each thread the total of its own number and those of the threads before it. `all` gets the block's.
inline __device__ i128 total_up_to_thread(i128 own, i128& all) {
  __shared__ i128 totals[IntegerScan::threads];
  for (unsigned apart = 1; apart < 2 * IntegerScan::threads; apart *= 2) {
    __syncthreads();
    totals[threadIdx.x] = own;
    __syncthreads();
    if (threadIdx.x >= apart) own += totals[threadIdx.x - apart];
  }
  all = totals[IntegerScan::threads - 1];
  return own;
}

// Each block has one share of the values. It adds them up, and then starts again from the total of earlier
// shares.
template <class Value>
__global__ void __launch_bounds__(IntegerScan::threads)
    sum_integers(const Value* values, i64* sums, u64 count, i64 start, bool is_inclusive, Board* board) {
  auto* const scan = reinterpret_cast<IntegerScan*>(board + 1);
  const u64 share = (count + gridDim.x - 1) / gridDim.x;
  const u64 end = min(count, share * (blockIdx.x + 1));
  i128 own = 0;
  i128 all = 0;
  for (u64 at = share * blockIdx.x + threadIdx.x; at < end; at += blockDim.x) own += values[at];
  total_up_to_thread(own, all);
  if (threadIdx.x == 0) scan->totals_of_blocks[blockIdx.x] = all;
  if (threadIdx.x == 0 && blockIdx.x == 0) scan->has_overflowed = 0;
  GridBarrier(board).meet();

  own = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += blockDim.x)
    own += scan->totals_of_blocks[block];
  total_up_to_thread(own, all);
  i128 before = start + all;
  for (u64 first = share * blockIdx.x; first < end; first += blockDim.x, before += all) {
    const u64 at = first + threadIdx.x;
    own = at < end ? values[at] : 0;
    const i128 total = before + total_up_to_thread(own, all);
    if (at >= end) continue;
    sums[at] = i64(is_inclusive ? total : total - own);
    if (i64(total) != total) scan->has_overflowed = 1;
    if (at == count - 1) scan->total = i64(total);
  }
}

// These two give the last total.
template <class Value>
i64 scan_integers(Attempt& attempt, Stretch values, Stretch sums, i64 count, i64 start, bool is_inclusive) {
  Call& call = attempt.call;
  if (count <= 0 || !attempt.is_worth({count}, 4, 0) || !call.workspace()) return start;
  const Value* const source = values.array.to_read<Value>() + values.first;
  Board* const board = &call.workspace()->board;
  call.launch_together(sum_integers<Value>,
                       std::min<i64>(parts_in(count, IntegerScan::threads), IntegerScan::most_blocks),
                       IntegerScan::threads, source, sums.array.to_write<i64>() + sums.first, count, start,
                       is_inclusive, board);
  IntegerScan outcome{};
  call.download(&outcome, board + 1, offsetof(IntegerScan, totals_of_blocks));
  attempt.require(outcome.has_overflowed == 0);
  return outcome.total;
}

template <class Value>
double scan_fractions(Attempt& attempt, Stretch values, Stretch sums, i64 count, double start,
                      bool is_inclusive) {
  if (count <= 0 || !attempt.is_worth({count}, 4, 0)) return start;
  Buffer& total = attempt.temporary(sizeof start, {1});
  total.poke({0}, start);
  const Value* const source = values.array.to_read<Value>() + values.first;
  add_in_order<double, /*WritesSums=*/true>(attempt.call, source, count, total.to_write<double>(),
                                            {sums.array.to_write<double>() + sums.first, is_inclusive});
  return total.peek<double>({0});
}

}  // namespace pc
