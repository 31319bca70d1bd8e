#include "src/schedule/patches.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/boundaries.hpp"
#include "src/schedule/defer_checks.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

constexpr int widest_access = 16;

int bytes_of(const ir::Kernel& kernel, const Window& window) {
  return static_cast<int>(info(kernel[window.array].storage).bytes);
}

// The axis, other than `taken`, along which the first such access moves through neighbours in memory.
std::optional<std::size_t> axis_in_memory(const ir::Kernel& kernel, const Values& values, bool of_store,
                                          std::optional<std::size_t> taken) {
  constexpr Int128 nearby = 8;
  const std::vector<ir::Parallel::Axis>& axes = grid_of(kernel).axes;
  const ir::VariableSet fixed = fixed_for_a_cell(kernel);
  std::optional<std::size_t> found;
  for (const ir::Access& access : ir::accesses_in(grid_of(kernel).body)) {
    const auto place =
        access.is_load != of_store ? place_of(kernel, fixed, *access.array, *access.index) : std::nullopt;
    for (std::size_t axis = axes.size(); place && !found && axis-- > 0;) {
      const Int128 stride = values.of(place->offset.stride(axes[axis].counter));
      if (stride != 0 && stride >= -nearby && stride <= nearby && axis != taken) found = axis;
    }
  }
  return found;
}

void choose_sides(ir::Kernel& kernel, const Schedule& schedule, const Values& values, PatchPlan& plan) {
  const std::size_t last = grid_of(kernel).axes.size() - 1;
  const auto side = [&](std::optional<std::size_t> axis, const char* name, int cells) {
    const ir::VariableId counter = grid_of(kernel).axes[axis.value_or(0)].counter;
    return Side{axis, counter, ir::add_variable(kernel, name, ir::Primitive::I32), cells};
  };
  const std::size_t across = axis_in_memory(kernel, values, true, std::nullopt).value_or(last);
  std::optional<std::size_t> down = axis_in_memory(kernel, values, false, across);
  if (!down && last > 0) down = across == last ? last - 1 : last;
  plan.column = side(across, "column", schedule.columns);
  plan.row = side(down, "row", schedule.rows);
}

// The counters at the first cells of a few patches. What is aligned in these is aligned in all.
std::vector<Values> sample_patches(const ir::Kernel& kernel, const PatchPlan& plan, const Values& values) {
  std::vector<Values> samples{values};
  const std::vector<ir::Parallel::Axis>& axes = grid_of(kernel).axes;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axis == plan.column.axis) continue;
    samples.push_back(values);
    samples.back().set(axes[axis].counter, axis == plan.row.axis ? plan.row.cells : 1);
  }
  for (Values& sample : samples) {
    if (plan.skew) sample.set(plan.column.counter, -(sample.of(*plan.skew) & (plan.column.cells - 1)));
  }
  return samples;
}

bool is_aligned(const Window& window, const std::vector<Values>& samples) {
  return std::ranges::all_of(samples, [&](const Values& sample) {
    return sample.of(window.first) % window.chunk == 0 &&
           (window.lines == 1 || sample.of(window.pitch) % window.chunk == 0);
  });
}

// The window that is stored must be aligned as it stands. The others can start early.
bool align(const ir::Kernel& kernel, const Values& values, std::vector<Window>& windows, PatchPlan& plan) {
  for (Window& window : windows) {
    const int run = window.step * (window.is_turned ? plan.row : plan.column).cells;
    if (plan.column.cells > 1) window.chunk = std::min(run & -run, widest_access / bytes_of(kernel, window));
  }
  const auto stored = std::ranges::find_if(
      windows, [](const Window& window) { return window.is_stored && window.step == 1; });
  if (stored != windows.end() && !is_aligned(*stored, sample_patches(kernel, plan, values))) {
    plan.skew = stored->first.with(plan.column.counter, Polynomial());
  }
  const Values first_patch = sample_patches(kernel, plan, values).front();
  for (Window& window : windows) {
    const auto early = static_cast<int>(first_patch.of(window.first) & (window.chunk - 1));
    if (window.is_stored && early != 0) return false;
    window.first = window.first + -early;
    window.length += early;
  }
  return true;
}

// Whether the interior stores only to windows, and from its first check on does nothing that could trap.
bool can_defer_checks(const PatchPlan& plan) {
  const auto is_window = [&](const ir::Expr& row) {
    return std::ranges::count(plan.windows, row.array_type().origins.front(), &Window::copy) != 0;
  };
  bool is_checked = false;
  bool is_safe = true;
  ir::for_each_stmt(plan.interior, [&](const ir::Stmt& stmt) {
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
      is_safe &= !is_checked || !expr->is(ir::Op::Load) || is_window(*expr->operands[0]);
    });
    is_safe &= !is_checked || !may_divide_by_zero(stmt);
    is_safe &= !stmt.as<ir::Store>() || is_window(*stmt.as<ir::Store>()->array);
    is_checked |= stmt.as<ir::Check>() != nullptr;
  });
  return is_checked && is_safe;
}

bool fits_the_hardware(const ir::Kernel& kernel, const Schedule& schedule, const PatchPlan& plan) {
  constexpr int most_window_bytes = 640;
  constexpr int most_shared_bytes = 40 << 10;
  constexpr int heaviest_patch = 1600;
  int bytes = 0;
  int shared_bytes = 0;
  for (const Window& window : plan.windows) {
    const int own = window.lines * window.length * bytes_of(kernel, window);
    bytes += own;
    if (passes_through_tile(plan, window)) shared_bytes += own * schedule.threads();
  }
  return bytes <= most_window_bytes && shared_bytes <= most_shared_bytes &&
         weight_of(plan.interior) * schedule.cells() <= heaviest_patch;
}

}  // namespace

std::optional<PatchPlan> plan_patches(ir::Kernel& kernel, const Schedule& schedule,
                                      const ir::CallShape& call) {
  PatchPlan plan{.margins = remove_boundaries(kernel, call)};
  const Values values(kernel, call);
  choose_sides(kernel, schedule, values, plan);
  if (ir::has_loops(grid_of(kernel).body) || (!plan.row.axis && schedule.rows * schedule.down > 1))
    return std::nullopt;

  Windows windows(kernel, values, plan.row, plan.column);
  if (windows.of_one_cell().empty() || !align(kernel, values, windows.of_one_cell(), plan))
    return std::nullopt;
  for (const auto& [extent, length] : windows.records()) {
    plan.margins.push_back(Polynomial(extent) + -length);
    plan.margins.push_back(Polynomial(length) - Polynomial(extent));
  }
  plan.windows = std::move(windows).redirect_accesses();
  plan.interior = grid_of(kernel).body;
  if (can_defer_checks(plan)) {
    plan.has_failed = ir::add_variable(kernel, "has_failed", ir::Primitive::Bool);
    defer_checks(plan.interior, *plan.has_failed);
  }
  if (!fits_the_hardware(kernel, schedule, plan) || !suits(kernel, plan, call)) return std::nullopt;
  return plan;
}

bool suits(const ir::Kernel& kernel, const PatchPlan& plan, const ir::CallShape& call) {
  const Values values(kernel, call);
  const std::vector<Values> samples = sample_patches(kernel, plan, values);
  const auto holds_for_most = [&](const Polynomial& margin) { return holds_inside(kernel, values, margin); };
  return std::ranges::all_of(plan.margins, holds_for_most) &&
         std::ranges::all_of(plan.windows, [&](const Window& window) { return is_aligned(window, samples); });
}

bool passes_through_tile(const PatchPlan& plan, const Window& window) {
  return window.is_turned && plan.column.cells == 1 && window.lines == 1 &&
         window.length == plan.row.cells * window.step;
}

}  // namespace percuda::schedule
