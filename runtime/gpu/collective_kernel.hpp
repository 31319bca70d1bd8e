#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "runtime/cuda/module.hpp"
#include "runtime/engine/call.hpp"
#include "runtime/gpu/fault_channel.hpp"
#include "src/emit/emitted.hpp"
#include "src/schedule/collective_plan.hpp"

namespace percuda::gpu {

// A kernel with reductions, histograms or steps, compiled and loaded on one device. It is always one launch.
class CollectiveKernel {
 public:
  CollectiveKernel(cuda::Device& device, schedule::CollectivePlan plan, bool stoppable);

  const emit::Emitted& emitted() const { return emitted_; }
  std::string description() const { return describe_plan(plan_); }
  // Does not wait. `arrays` are their addresses on the device.
  void launch(const runtime::Call& call, std::span<const std::uint64_t> arrays, FaultChannel& channel,
              cuda::Stream stream) const;

 private:
  unsigned shared_bytes_for(const runtime::Call& call, std::uint64_t cells) const;
  std::uint64_t resident_blocks(unsigned shared_bytes) const;
  std::uint64_t blocks_for_grid(std::uint64_t cells, unsigned shared_bytes) const;
  std::uint64_t blocks_for_time_loop(const runtime::Call& call) const;

  cuda::Device& device_;
  schedule::CollectivePlan plan_;
  emit::Emitted emitted_;
  cuda::Module module_;
  cuda::Function function_;
};

}  // namespace percuda::gpu
