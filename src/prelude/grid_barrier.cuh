#pragma once

#include "src/prelude/tree.hpp"

namespace pc {

// Orders this thread's accesses before and after it, for the whole device.
inline __device__ void fence() {
#if __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}

// For a launch whose blocks all run at once. The board starts as zeros.
class GridBarrier {
 public:
  u32 meetings = 0;

  __device__ explicit GridBarrier(Board* board) : board_(board) {}

  // Says, to all alike, whether none has halted. A block can be one meeting ahead of another, so they
  // alternate between two counts.
  __device__ bool meet(bool has_halted = false) {
    constexpr int halted_bit = 48;
    u64* const arrivals = &board_->arrivals[meetings++ % 2];
    if (meetings % 2 == 1) expected_ += gridDim.x;
    has_halted = __syncthreads_or(has_halted);
    if (gridDim.x == 1) return !has_halted;
    if (threadIdx.x == 0) {
      fence();
      atomicAdd(arrivals, 1 + (u64{has_halted} << halted_bit));
      u64 seen = 0;
      while (seen % (u64{1} << halted_bit) < expected_) seen = *static_cast<volatile u64*>(arrivals);
      fence();
      has_halted = seen >> halted_bit != 0;
    }
    return !__syncthreads_or(has_halted);
  }

 private:
  Board* board_;
  u64 expected_ = 0;
};

}  // namespace pc
