#include "runtime/cpu/cpu_kernel.hpp"

#include "runtime/cpu/boxes.hpp"
#include "src/analysis/uses.hpp"
#include "src/analysis/work.hpp"
#include "src/emit/cpu.hpp"
#include "src/emit/cpu_folds.hpp"
#include "src/passes/hoist_loads.hpp"
#include "src/schedule/if_conversion.hpp"

namespace percuda::cpu {
namespace {

std::vector<std::optional<Merge>> chosen_merges(const ir::Kernel& kernel, const Layout& layout) {
  std::vector<std::optional<Merge>> merges = find_merges(kernel);
  for (std::size_t at = 0; at < layout.is_worth_copying.size(); ++at) {
    if (!layout.is_worth_copying[at]) merges[at].reset();
  }
  return merges;
}

std::vector<bool> shared_arrays(const ir::Kernel& kernel, const std::vector<std::optional<Merge>>& merges) {
  std::vector<bool> is_shared;
  for (std::size_t at = 0; at < merges.size(); ++at) {
    is_shared.push_back(kernel.arrays[at].sharing != ir::Sharing::Disjoint && !merges[at]);
  }
  return is_shared;
}

int register_bytes() { return jit::vector_bytes() * jit::vector_registers(); }

std::optional<double> fixed_work_of_cell(const ir::Kernel& kernel) {
  if (ir::has_loops(kernel.body)) return std::nullopt;
  return ir::count_nodes(kernel.body);
}

std::optional<schedule::CpuReductions> prepare_for_cpu(ir::Kernel& kernel, const Layout& layout) {
  schedule::skip_idle_stores(kernel);
  ir::hoist_loads(kernel);
  std::optional<schedule::CpuReductions> reductions = schedule::reduce_into_strands(kernel);
  schedule::count_without_checks(kernel, layout.has_headroom);
  if (!layout.is_serial && ir::runs_in_lanes(kernel, layout.lane_axis))
    schedule::convert_short_branches(kernel);
  return reductions;
}

}  // namespace

void find_layout(const ir::Kernel& kernel, const runtime::Call& call, Layout& layout) {
  layout.lane_axis = lane_axis_for(call.shape.grid);
  layout.is_worth_copying.resize(kernel.arrays.size());
  layout.has_headroom.resize(kernel.arrays.size());
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    layout.is_worth_copying[at] =
        kernel.arrays[at].sharing == ir::Sharing::Updated && is_worth_copying(*call.arrays[at]);
    layout.has_headroom[at] = layout.is_worth_copying[at] && has_headroom(*call.arrays[at], call.shape.grid);
  }
}

// Rows that are jammed may pass the end of a box, so a kernel with reductions is given no registers for that.
CpuKernel::CpuKernel(ir::Kernel kernel, const Layout& layout)
    : kernel_(std::move(kernel)),
      unscheduled_(kernel_),
      is_serial_(layout.is_serial),
      phases_(is_serial_ ? std::nullopt
                         : schedule::cut_into_phases(kernel_, layout.lane_axis, register_bytes())),
      reductions_(phases_ ? std::nullopt : prepare_for_cpu(kernel_, layout)),
      merges_(chosen_merges(kernel_, layout)),
      schedule_(phases_ ? phases_->schedule
                : is_serial_
                    ? ir::CpuSchedule{}
                    : ir::schedule_for_cpu(kernel_, layout.lane_axis, reductions_ ? 0 : register_bytes())),
      emitted_(phases_ ? emit::emit_cpu(kernel_, *phases_)
                       : emit::emit_cpu(kernel_, schedule_, shared_arrays(kernel_, merges_))),
      epilogue_(reductions_ ? emit::print_epilogue(*reductions_) : emit::Emitted{}),
      code_(jit::build(emitted_.text + epilogue_.text)),
      entry_(code_.function<void(pc::Task*)>(emitted_.entry)),
      epilogue_entry_(reductions_ ? code_.function<void(pc::Task*)>(epilogue_.entry) : nullptr),
      folds_(reductions_ ? find_folds(code_, reductions_->folds) : std::vector<CompiledFold>{}),
      work_of_cell_(fixed_work_of_cell(kernel_)),
      is_open_ended_(ir::has_open_ended_loop(kernel_)) {}

}  // namespace percuda::cpu
