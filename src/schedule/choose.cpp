#include "src/schedule/choose.hpp"

#include <utility>

#include "src/passes/count_loops.hpp"
#include "src/schedule/inspect.hpp"
#include "src/support/parts.hpp"

namespace percuda::schedule {

bool Scheduled::suits(const ir::CallShape& call) const {
  if (const auto* patches = std::get_if<PatchPlan>(&plan)) return schedule::suits(kernel, *patches, call);
  if (const auto* tiles = std::get_if<TilePlan>(&plan)) return schedule::suits(kernel, *tiles, call);
  if (const auto* walks = std::get_if<WalkPlan>(&plan)) return schedule::suits(kernel, *walks, call);
  return true;
}

std::vector<std::int64_t> Scheduled::cells_of_block() const {
  const auto* patches = std::get_if<PatchPlan>(&plan);
  std::vector<std::int64_t> cells(grid_of(kernel).axes.size(), 1);
  if (cells.size() > 1 && schedule.kind != Schedule::Kind::Walks)
    cells[patches ? *patches->row.axis : cells.size() - 2] = schedule.down * schedule.rows;
  cells[patches ? *patches->column.axis : cells.size() - 1] = schedule.across * schedule.columns;
  return cells;
}

int Scheduled::overhang() const {
  const auto* patches = std::get_if<PatchPlan>(&plan);
  return patches && patches->skew ? schedule.columns - 1 : 0;
}

std::vector<std::int64_t> Scheduled::blocks_for(const ir::CallShape& call) const {
  const auto* patches = std::get_if<PatchPlan>(&plan);
  std::vector<std::int64_t> blocks = cells_of_block();
  for (std::size_t axis = 0; axis < blocks.size(); ++axis) {
    blocks[axis] = parts_of<std::int64_t>(
        call.grid[axis] + (patches && axis == patches->column.axis ? overhang() : 0), blocks[axis]);
  }
  return blocks;
}

std::optional<Scheduled> apply(const Schedule& schedule, const ir::Kernel& kernel,
                               const ir::CallShape& call) {
  Scheduled scheduled{schedule, kernel};
  if (schedule.kind == Schedule::Kind::Cells || schedule.kind == Schedule::Kind::Strips) return scheduled;
  ir::count_loops(scheduled.kernel);
  if (schedule.kind == Schedule::Kind::Patches) {
    std::optional<PatchPlan> plan = plan_patches(scheduled.kernel, schedule, call);
    if (!plan) return std::nullopt;
    scheduled.plan = std::move(*plan);
  } else if (schedule.kind == Schedule::Kind::Walks) {
    std::optional<WalkPlan> plan = plan_walks(scheduled.kernel, call);
    if (!plan) return std::nullopt;
    scheduled.plan = std::move(*plan);
  } else {
    std::optional<TilePlan> plan = plan_tiles(scheduled.kernel, call);
    if (!plan) return std::nullopt;
    scheduled.plan = std::move(*plan);
  }
  scheduled.kernel.body = kernel.body;
  return scheduled;
}

Scheduled choose(const ir::Kernel& kernel, const ir::CallShape& call, const Target& target) {
  for (const Schedule& schedule : candidates(kernel, call, target)) {
    if (std::optional<Scheduled> scheduled = apply(schedule, kernel, call)) return std::move(*scheduled);
  }
  fail(Code::Internal, kernel.span, "internal error: no schedule applies");
}

std::string describe_choice(const ir::Kernel& kernel, const ir::CallShape& call) {
  return describe(choose(kernel, call, {}).schedule);
}

}  // namespace percuda::schedule
