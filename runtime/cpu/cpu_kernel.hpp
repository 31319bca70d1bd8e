#pragma once

#include <optional>
#include <vector>

#include "runtime/cpu/private_copies.hpp"
#include "runtime/cpu/strands.hpp"
#include "runtime/engine/call.hpp"
#include "runtime/jit/jit.hpp"
#include "src/emit/emitted.hpp"
#include "src/passes/cpu_schedule.hpp"
#include "src/prelude/task.hpp"
#include "src/schedule/cpu_phases.hpp"

namespace percuda::cpu {

// What CPU code depends on in a call, beyond its signature and its preconditions.
struct Layout {
  std::size_t lane_axis = 0;
  std::vector<bool> is_worth_copying;  // By array.
  std::vector<bool> has_headroom;      // Likewise.
  bool is_serial = false;              // One thread runs the cells in perl's order, one at a time.

  bool operator==(const Layout&) const = default;
};

void find_layout(const ir::Kernel& kernel, const runtime::Call& call, Layout& layout);

// One variant of a kernel, compiled for this processor. Threads may share it.
class CpuKernel {
 public:
  CpuKernel(ir::Kernel kernel, const Layout& layout);

  // Returns when the kernel has ended.
  void run(const runtime::Call& call, const runtime::Interruption& interruption) const;

 private:
  class Run;

  double work_of(const runtime::Call& call) const;
  std::int64_t boxes_for(double work, int threads) const;

  ir::Kernel kernel_;
  ir::Kernel unscheduled_;  // For estimates of work.
  bool is_serial_;
  std::optional<schedule::Phases> phases_;
  std::optional<schedule::CpuReductions> reductions_;
  std::vector<std::optional<Merge>> merges_;  // By array: for those that each thread copies.
  ir::CpuSchedule schedule_;
  emit::Emitted emitted_;
  emit::Emitted epilogue_;  // Of the reductions.
  jit::Code code_;
  void (*entry_)(pc::Task*);
  void (*epilogue_entry_)(pc::Task*);
  std::vector<CompiledFold> folds_;
  std::optional<double> work_of_cell_;  // Unless it has loops.
  bool is_open_ended_;
};

}  // namespace percuda::cpu
