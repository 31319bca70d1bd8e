#include "runtime/loops/appraisal.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/cuda/driver.hpp"
#include "runtime/loops/costs.hpp"
#include "runtime/threads/threads.hpp"

namespace percuda::loops {
namespace {

// The host has widened each total to the sort that it has in the loop.
bool may_be_fraction(const Operands& operands, VariableId total) {
  const pc::Operand* start = operands.find(total);
  return !start || start->value.tag >= pc::Tag::Fraction;
}

bool may_round(const Plan& plan, const Operands& operands) {
  return !plan.shared.empty() || std::ranges::any_of(plan.reductions, [&](const Reduction& one) {
    return one.combiner <= Combiner::Product && may_be_fraction(operands, one.variable);
  }) || std::ranges::any_of(plan.scans, [&](const Scan& scan) {
    return scan.allows_fractions && may_be_fraction(operands, scan.variable);
  });
}

Appraisal appraise_time_loop(LoopCall& call, const Plan& plan, const Geometry& geometry) {
  const Engine engine = call.setting().engine;
  if (engine == Engine::Cpu || (engine == Engine::Auto && !cuda::driver_is_installed()))
    return {.patience = HUGE_VAL};
  Appraisal appraisal{true, !plan.keeps_order};
  const std::vector<Level>& levels = plan.footprint.levels;
  double steps = 0;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (!levels[level].is_parallel) continue;
    std::size_t outermost = level;
    while (levels[levels[outermost].parent.value()].is_parallel) outermost = *levels[outermost].parent;
    const double launches = std::max(geometry.runs_of(levels[outermost].parent), 1.0);
    if (level == outermost) steps += launches;
    appraisal.is_wanted &= geometry.runs_of(level) / launches <= costs::most_cells_of_step;
    // Each step must add as it would if it were offered alone.
    appraisal.may_add_fractions &= geometry.operations(outermost) / launches >= 2 * costs::least_work_of_tree;
  }
  const double work = geometry.operations();
  const bool is_brief = steps <= costs::most_idle_launches && work >= costs::least_work_on_gpu;
  appraisal.is_wanted &= call.setting().compiled.is_eager() || work >= steps * costs::least_work_of_step ||
                         (is_brief && call.owes_gpu_a_launch());
  appraisal.patience = HUGE_VAL;
  return appraisal;
}

double seconds_saved(const Plan& plan, double work, double cells, double lending) {
  const double serial = work * costs::serial_operation;
  const double passes = (plan.needs_cells() ? 1 : 0) + (plan.search ? 1 : 0) +
                        (plan.scans.empty() ? 0
                         : plan.bare_scan   ? 1
                                            : 2) +
                        2 * static_cast<double>(plan.selections.size());
  const double threads = std::min<double>(threads::count(), cells);
  const double handing = cells * costs::copying_element * static_cast<double>(plan.sinks.size());
  return serial - passes * (costs::starting_threads + serial / (threads + 0.5)) - lending - handing;
}

}  // namespace

Appraisal appraise(LoopCall& call, std::size_t plan_number, Operands& operands, const Geometry& geometry) {
  CompiledLoops& compiled = call.setting().compiled;
  const Plan& plan = compiled.offers().plans[plan_number];
  if (plan.is_time_loop()) return appraise_time_loop(call, plan, geometry);

  const Engine engine = call.setting().engine;
  const double work = geometry.operations();
  const auto [elements, lending] = operands.cost_of_lending();
  const bool is_long = work >= costs::least_work_of_tree && elements <= work && !plan.keeps_order;
  const bool rounds = may_round(plan, operands);
  const double patience = rounds ? std::clamp(costs::least_work_of_tree / work, 1.0, 2.0) : 2;
  if (compiled.is_eager() || (is_long && rounds) || (engine != Engine::Cpu && operands.is_on_gpu()) ||
      (work >= costs::least_work_on_gpu && call.owes_gpu_a_launch())) {
    return {true, is_long, patience};
  }
  const double least =
      engine == Engine::Gpu && work < costs::least_work_on_gpu ? costs::least_work_on_gpu : costs::least_work;
  if (work < least) return {.patience = least / work};

  const double saving = seconds_saved(plan, work, geometry.runs_of(plan.axes.size() - 1), lending);
  if (saving <= 0) return {.patience = patience};
  // Many middling offers repay the compiling as one long one does.
  CompiledLoops::Progress& progress = compiled.progress_of(plan_number);
  if (!progress.has_run && progress.seconds_forgone.fetch_add(saving) + saving < costs::compiling)
    return {.patience = 0};
  return {true, is_long, patience};
}

}  // namespace percuda::loops
