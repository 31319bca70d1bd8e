#include "runtime/runner/engine_kernel.hpp"

#include "runtime/interp/interpret.hpp"

namespace percuda::runtime {

gpu::GpuKernel& EngineKernel::on_gpu() const {
  const std::scoped_lock lock(mutex_);
  if (!gpu_) gpu_ = std::make_unique<gpu::GpuKernel>(*target_.device, kernel_, target_.stoppable);
  return *gpu_;
}

const cpu::CpuKernel& EngineKernel::on_cpu() const {
  const std::scoped_lock lock(mutex_);
  if (!cpu_) cpu_ = std::make_unique<cpu::CpuKernel>(kernel_, target_.layout);
  return *cpu_;
}

void EngineKernel::prepare(const Call& call) const {
  if (target_.device) return on_gpu().prepare(call);
  if (!target_.layout.is_serial) on_cpu();
}

void EngineKernel::run(const Call& call, const Launch& launch) const {
  if (target_.device) return on_gpu().run(call, launch.stream, launch.interruption, launch.timing);
  // The gpu engine has serial parts too, and does not need LLVM.
  if (target_.layout.is_serial && jit::why_unavailable())
    return interp::interpret(kernel_, call, launch.interruption);
  on_cpu().run(call, launch.interruption);
}

}  // namespace percuda::runtime
