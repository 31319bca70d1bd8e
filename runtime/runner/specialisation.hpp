#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "runtime/engine/call.hpp"
#include "runtime/host/host_kernel.hpp"
#include "runtime/runner/back_off.hpp"
#include "runtime/runner/compiled_grid.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/driver/cost_model.hpp"
#include "src/passes/pipeline.hpp"
#include "src/specialise/signature.hpp"

namespace percuda::offload {
struct CompiledOffloads;
}

namespace percuda::runtime {

class Inspection;

// A kernel for one signature, and all that has been made of it. Threads may share it.
class Specialisation {
 public:
  Specialisation(Signature signature, ir::Kernel kernel);
  ~Specialisation();

  const Signature& signature() const { return signature_; }
  const ir::Kernel& kernel() const { return kernel_; }
  bool prints() const { return prints_; }

  // The variant for this call, compiled if it is the first. Throws if the call has a race that can be proved.
  const CompiledGrid& for_gpu(devices::Device& device, const Call& call, bool stoppable);
  const CompiledGrid& for_cpu(const Call& call);
  // The same, but the caller chooses the schedule and has it compiled.
  const CompiledGrid& unprepared_for_gpu(devices::Device& device, const Call& call, bool stoppable);
  const host::HostKernel& for_host(const Call& call);
  ir::Work work_of(const Call& call);
  // See ir::arrays_to_save. Compiled code has fewer guards.
  const std::vector<bool>& arrays_to_save(bool is_compiled);
  // Null if nothing about a grid's cells has to be found out before they run.
  Inspection* inspection();
  // Of a plain kernel, after `for_host`. Null if its loops are to stay serial.
  offload::CompiledOffloads* offloads() const { return offloads_.get(); }

  cost::History history;
  std::atomic<int> calls = 0;  // That the cost model has seen.
  BackOff gpu_back_off;

 private:
  struct GridVariant {
    Target target;
    std::vector<bool> holds;
    std::unique_ptr<CompiledGrid> kernel;
  };

  const CompiledGrid& variant_for(const Target& target, const Call& call);
  const ir::Plan& plan();
  // Sets `holds_`.
  const ir::Plan& plan_for(const Call& call);
  void refuse_races(const Call& call);

  const Signature signature_;
  const ir::Kernel kernel_;
  bool prints_ = false;

  threads::ForkSafeMutex mutex_;
  std::atomic<bool> has_sought_inspection_ = false;
  std::unique_ptr<Inspection> inspection_;
  std::unique_ptr<offload::CompiledOffloads> offloads_;
  std::optional<ir::Plan> plan_;
  std::optional<std::vector<bool>> to_save_;
  std::optional<std::vector<bool>> to_save_in_plan_;
  std::set<std::vector<bool>> patterns_;
  std::vector<GridVariant> grid_variants_;
  std::map<std::vector<bool>, host::HostKernel> host_variants_;  // By the preconditions that hold.
  std::vector<Int128> probed_values_;  // Of the last call that was found to have no race.
  // Kept to spare each call its allocations.
  std::vector<Int128> scratch_;
  std::vector<bool> holds_;
  Target on_cpu_;
};

}  // namespace percuda::runtime
