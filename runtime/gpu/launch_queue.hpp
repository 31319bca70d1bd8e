#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "runtime/devices/device.hpp"
#include "runtime/gpu/gpu_kernel.hpp"

namespace percuda::gpu {

// Launches kernels one behind another on a stream, without waiting for each. They share one fault channel, so
// all that is learnt of a fault is that there was one. The kernels and their arrays must outlive the work.
class LaunchQueue {
 public:
  // `span` is where an interruption is reported.
  LaunchQueue(devices::Device& device, devices::Stream stream, const runtime::Interruption& interruption,
              Span span)
      : device_(device), stream_(stream), interruption_(interruption), span_(span) {}
  LaunchQueue(const LaunchQueue&) = delete;
  LaunchQueue& operator=(const LaunchQueue&) = delete;
  // Tells what still runs to stop, and waits for it.
  ~LaunchQueue();

  // `scheduled` is one of the kernel's own, and `arrays` are addresses on the device.
  void add(GpuKernel& kernel, const ScheduledKernel& scheduled, const runtime::Call& call,
           std::span<const std::uint64_t> arrays);
  bool may_have_fault() const { return may_have_fault_; }
  // Waits for all that was added. False if any of it has failed.
  [[nodiscard]] bool finish();
  // For launches that cannot fail, and that end too soon to be worth stopping.
  void finish_brief();

 private:
  void keep_pace();
  void wait_until(FunctionRef<bool()> is_done) const;
  void wait_for_all() const;

  devices::Device& device_;
  devices::Stream stream_;
  const runtime::Interruption& interruption_;
  Span span_;
  GpuKernel* lender_ = nullptr;  // Of the channel, which takes a millisecond to make.
  std::unique_ptr<FaultChannel> channel_;
  std::array<std::unique_ptr<devices::Event>, 2> ends_of_batches_;
  std::size_t launches_ = 0;  // Since the last `finish`.
  bool may_have_fault_ = false;
};

}  // namespace percuda::gpu
