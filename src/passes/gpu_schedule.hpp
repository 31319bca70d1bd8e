#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// The block of threads that suits a kernel, if the grid is big enough for it. Both are powers of two.
struct BlockShape {
  int width;  // Along the last axis.
  int threads;
  bool is_uneven = false;  // Some cells go round a loop more often than their neighbours.
};

// Chooses by how the kernel's indices and loops depend on its last two axes.
BlockShape schedule_for_gpu(const Kernel& kernel);

}  // namespace percuda::ir
