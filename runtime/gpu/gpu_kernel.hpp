#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/cuda/module.hpp"
#include "runtime/engine/call.hpp"
#include "runtime/gpu/fault_channel.hpp"
#include "src/emit/cuda.hpp"
#include "src/passes/gpu_schedule.hpp"

namespace percuda::gpu {

struct Timing {
  double copy_seconds = 0;
  double run_seconds = 0;
};

// One variant of a kernel, compiled and loaded on one device. Threads may share it.
class GpuKernel {
 public:
  GpuKernel(cuda::Device& device, ir::Kernel kernel, bool stoppable);

  // Returns when the kernel has ended. `timing` may be null.
  void run(const runtime::Call& call, cuda::Stream stream, const runtime::Interruption& interruption,
           Timing* timing);

 private:
  std::unique_ptr<FaultChannel> take_channel();
  void launch(const runtime::Call& call, std::span<const std::uint64_t> arrays, const FaultChannel& channel,
              cuda::Stream stream) const;
  // Whether it had to stop the kernel.
  bool wait(FaultChannel& channel, cuda::Stream stream, const runtime::Interruption& interruption) const;

  cuda::Device& device_;
  ir::Kernel kernel_;
  emit::Emitted emitted_;
  cuda::Module module_;
  cuda::Function function_;
  ir::BlockShape block_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<FaultChannel>> idle_channels_;
};

}  // namespace percuda::gpu
