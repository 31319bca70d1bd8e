#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "runtime/cpu/cpu_kernel.hpp"
#include "runtime/engine/call.hpp"
#include "runtime/gpu/gpu_kernel.hpp"
#include "runtime/host/host_kernel.hpp"
#include "runtime/runner/back_off.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/passes/pipeline.hpp"
#include "src/typing/signature.hpp"

namespace percuda::runtime {

// A kernel for one signature, and all that has been made of it. Threads may share it.
class Specialisation {
 public:
  Specialisation(Signature signature, ir::Kernel kernel);

  const Signature& signature() const { return signature_; }
  const ir::Kernel& kernel() const { return kernel_; }
  bool prints() const { return prints_; }

  // The variant for this call, compiled if it is the first. Throws if the call has a race that can be proved.
  gpu::GpuKernel& for_gpu(cuda::Device& device, const Call& call, bool stoppable);
  const cpu::CpuKernel& for_cpu(const Call& call);
  const host::HostKernel& for_host(const Call& call);
  bool has_run_on_gpu() const { return has_run_on_gpu_; }

  // What a first compile for the GPU could have saved so far.
  std::atomic<double> seconds_on_host = 0;
  BackOff gpu_back_off;

 private:
  struct GpuVariant {
    const cuda::Device* device;
    bool stoppable;
    std::vector<bool> holds;
    std::unique_ptr<gpu::GpuKernel> kernel;
  };

  struct CpuVariant {
    cpu::Layout layout;
    std::vector<bool> holds;
    std::unique_ptr<cpu::CpuKernel> kernel;
  };

  // Sets `holds_`.
  const ir::Plan& plan_for(const Call& call);
  void refuse_races(const Call& call);

  const Signature signature_;
  const ir::Kernel kernel_;
  bool prints_ = false;
  std::atomic<bool> has_run_on_gpu_ = false;

  threads::ForkSafeMutex mutex_;
  std::optional<ir::Plan> plan_;
  std::set<std::vector<bool>> patterns_;
  std::vector<GpuVariant> gpu_variants_;
  std::vector<CpuVariant> cpu_variants_;
  std::map<std::vector<bool>, host::HostKernel> host_variants_;  // By the preconditions that hold.
  std::vector<Int128> probed_values_;  // Of the last call that was found to have no race.
  // Kept to spare each call its allocations.
  std::vector<Int128> scratch_;
  std::vector<bool> holds_;
  cpu::Layout layout_;
};

}  // namespace percuda::runtime
