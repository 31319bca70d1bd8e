#pragma once

#include <memory>

#include "runtime/cpu/cpu_kernel.hpp"
#include "runtime/gpu/gpu_kernel.hpp"
#include "runtime/threads/fork_safe.hpp"

namespace percuda::runtime {

// What compiled code depends on, besides its kernel.
struct Target {
  devices::Device* device = nullptr;  // Null for the processor.
  bool stoppable = false;             // Only on a GPU is there a choice.
  cpu::Layout layout;                 // Only for the processor.

  bool operator==(const Target&) const = default;
};

struct Launch {
  const Interruption& interruption;
  devices::Stream stream = devices::Stream::Default;
  gpu::Timing* timing = nullptr;  // Filled in on a GPU.
};

// A kernel as it stands, on either engine. It is compiled when it is first needed. Threads may share it.
class EngineKernel {
 public:
  EngineKernel(ir::Kernel kernel, Target target) : kernel_(std::move(kernel)), target_(std::move(target)) {}

  const ir::Kernel& kernel() const { return kernel_; }
  gpu::GpuKernel& on_gpu() const;
  // Does the compiling that `run` would.
  void prepare(const Call& call) const;
  void run(const Call& call, const Launch& launch) const;

 private:
  const cpu::CpuKernel& on_cpu() const;

  ir::Kernel kernel_;
  Target target_;
  mutable threads::ForkSafeMutex mutex_;
  mutable std::unique_ptr<gpu::GpuKernel> gpu_;
  mutable std::unique_ptr<cpu::CpuKernel> cpu_;
};

}  // namespace percuda::runtime
