#pragma once

#include "runtime/cuda/handles.hpp"
#include "runtime/gpu/performance.hpp"
#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::gpu {

// What the card's limits allow for a call, whatever its schedule.
Performance least_times(const cuda::Device& device, const ir::Kernel& kernel, const ir::CallShape& call);

}  // namespace percuda::gpu
