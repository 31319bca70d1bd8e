#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "runtime/devices/device.hpp"
#include "runtime/engine/call.hpp"
#include "runtime/gpu/fault_channel.hpp"
#include "src/emit/emitted.hpp"
#include "src/schedule/collective_plan.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::gpu {

// A kernel with reductions, histograms or steps, compiled and loaded on one device. It is one launch,
// except under a watchdog.
class CollectiveKernel {
 public:
  CollectiveKernel(devices::Device& device, schedule::CollectivePlan plan, bool stoppable);

  const emit::Emitted& emitted() const { return emitted_; }
  std::string description() const { return describe_plan(plan_); }
  // As ScheduledKernel's.
  void launch(const runtime::Call& call, std::span<const std::uint64_t> arrays, FaultChannel& channel,
              devices::Stream stream, FunctionRef<void()> between_parts) const;

 private:
  bool runs_in_slices() const;
  void launch_in_slices(const runtime::Call& call, std::int64_t blocks, devices::DevicePointer board,
                        FunctionRef<void()> start, FunctionRef<void()> wait) const;
  unsigned shared_bytes_for(const runtime::Call& call, std::uint64_t cells) const;
  std::uint64_t resident_blocks(unsigned shared_bytes) const;
  std::uint64_t blocks_for_grid(std::uint64_t cells, unsigned shared_bytes) const;
  std::uint64_t blocks_for_time_loop(const runtime::Call& call) const;

  devices::Device& device_;
  schedule::CollectivePlan plan_;
  pc::Gathering gathering_;
  emit::Emitted emitted_;
  std::unique_ptr<devices::Module> module_;
  std::unique_ptr<devices::Function> function_;
};

}  // namespace percuda::gpu
