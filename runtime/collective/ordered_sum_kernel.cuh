#pragma once

// An ordered sum as one cooperative launch. `Element`, `Real`, `Term` and `writes_sums` are declared above.

#include "src/prelude/ordered_sum.cuh"

namespace pc::ordered {

// The workspace follows the board.
extern "C" __global__ void __launch_bounds__(working_warps* Warp::lanes, 2)
    sum_in_order(const Term* terms, u64 count, Element* total, double* sums, bool is_inclusive, Board* board,
                 u64 most_terms) {
  GridBarrier grid(board);
  GridFold<Real, Term> fold(grid, reinterpret_cast<u8*>(board + 1), most_terms);
  const Real sum = fold.sum<writes_sums>(terms, count, static_cast<Real>(*total), {sums, is_inclusive});
  if (blockIdx.x == 0 && threadIdx.x == 0) put_total(*total, sum);
}

}  // namespace pc::ordered
