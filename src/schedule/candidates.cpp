#include "src/schedule/candidates.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/block.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/count_loops.hpp"
#include "src/passes/gpu_schedule.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/pace_loops.hpp"
#include "src/schedule/patches.hpp"
#include "src/schedule/tile_shapes.hpp"
#include "src/schedule/walks.hpp"
#include "src/support/parts.hpp"

namespace percuda::schedule {
namespace {

using Kind = Schedule::Kind;

constexpr int warp = warp_size;

// Lists first those that should beat one cell for each thread, then that, and then what only a search would
// try.
class Ranking {
 public:
  Ranking(const ir::Kernel& kernel, const ir::CallShape& call, const Target& target)
      : kernel_(kernel), call_(call), target_(target) {
    const ir::Parallel* grid = ir::parallel_loop_of(kernel);
    axes_ = grid ? grid->axes.size() : 0;
    for (std::size_t axis = 0; axis < axes_; ++axis) cells_ *= static_cast<double>(call.grid[axis]);
  }

  std::vector<Schedule> all() && {
    // A processor's cell that never ends would keep the others of its block from ever running.
    const bool needs_order = target_.is_processor && may_outlast_error(kernel_);
    if (cells_ > 0 && is_schedulable(kernel_) && !needs_order) {
      ir::Kernel counted = kernel_;
      ir::count_loops(counted);
      add_patches(counted);
      add_loops(counted);
    }
    if (target_.is_processor && axes_ > 0 && cells_ > 0) add_strips();
    if (!needs_order || likely_.empty()) add_cells();
    for (const Schedule& schedule : unlikely_) add(schedule, true);
    return std::move(likely_);
  }

 private:
  void add(const Schedule& schedule, bool is_likely) {
    if (schedule.kind != Kind::Cells && schedule.threads() > target_.most_threads) return;
    if (std::ranges::count(likely_, schedule) == 0) (is_likely ? likely_ : unlikely_).push_back(schedule);
  }

  // `back` counts from the last axis.
  std::int64_t extent(std::size_t back) const { return back < axes_ ? call_.grid[axes_ - 1 - back] : 1; }
  // Turned patches and walks are sized for it.
  bool has_usual_shared_memory() const { return target_.shared_bytes >= Target{}.shared_bytes; }
  double cells_per_multiprocessor() const { return cells_ / target_.multiprocessors; }

  Schedule block_of_cells(int across, int threads, int resident_warps = 0) const {
    across = axes_ < 2 ? threads : across;
    return {.across = across, .down = threads / across, .resident_warps = resident_warps};
  }

  // The driver's compiler vectorises a plain loop more surely than the work-items of a group.
  void add_strips() {
    const bool are_long = ir::has_loops(kernel_.body);
    const double strips_of_core = are_long ? 256 : 4;
    const auto cells = std::bit_floor(static_cast<unsigned>(
        std::clamp(cells_per_multiprocessor() / strips_of_core, 1.0, are_long ? 64.0 : 4096.0)));
    const auto columns = std::bit_ceil(static_cast<unsigned>(std::min<std::int64_t>(extent(0), cells)));
    const int rows = axes_ > 1 ? static_cast<int>(cells / columns) : 1;
    add({.kind = Kind::Strips, .columns = static_cast<int>(columns), .rows = rows}, true);
  }

  void add_cells() {
    const ir::BlockShape shape = ir::schedule_for_gpu(kernel_);
    if (shape.is_uneven) add_uneven_cells(shape);
    add(block_of_cells(shape.width, shape.threads), true);
    if (axes_ == 0) return;
    for (const auto& [across, threads] : {std::pair{8, 64}, {32, 128}, {32, 256}, {128, 512}}) {
      add(block_of_cells(across, threads), false);
    }
  }

  // If all the slow blocks of a small grid start at once, they stay where chance put them, and the
  // multiprocessor with the most ends last. With fewer at a time, those that wait go to whichever is free.
  // Loads would miss the cache that the limit takes, and the warps that hide their latency.
  void add_uneven_cells(ir::BlockShape shape) {
    constexpr double small_grid = 1 << 14;
    bool loads = false;
    for (const ir::Access& access : ir::accesses_in(kernel_.body)) loads |= access.is_load;
    const bool is_small = cells_per_multiprocessor() <= small_grid;
    for (const int warps : {28, 24, 32}) {
      add(block_of_cells(shape.width, shape.threads, warps),
          !loads && is_small && cells_per_multiprocessor() > warps * warp);
    }
  }

  void add_patch(const PatchPlan& probe, Schedule patch) {
    // With fewer threads than this on each multiprocessor, too few loads are under way.
    constexpr double enough_threads = 512;
    // With fewer patches than this along an axis, too many are on an edge.
    constexpr int enough_patches = 8;
    if ((patch.columns > 1 && !target_.is_aligned) || (axes_ == 1 && patch.rows > 1) || patch.cells() == 1)
      return;
    const std::int64_t width = call_.grid[*probe.column.axis];
    const std::int64_t height = probe.row.axis ? call_.grid[*probe.row.axis] : 1;
    const int threads = patch.threads();
    const auto needed =
        static_cast<int>(std::min<std::int64_t>(parts_of<std::int64_t>(width, patch.columns), patch.across));
    patch.across = height == 1 ? threads : static_cast<int>(std::bit_ceil(static_cast<unsigned>(needed)));
    patch.down = threads / patch.across;
    const bool has_room = width >= std::max(warp, enough_patches * patch.columns) &&
                          (patch.rows == 1 || height >= enough_patches * patch.rows);
    // A processor's strips are as quick, unless they would cross rows of memory or stop for checks.
    const bool gains = !target_.is_processor || ir::has_checks(kernel_.body) ||
                       std::ranges::any_of(probe.windows, &Window::is_turned);
    add(patch, gains && has_room && cells_per_multiprocessor() >= enough_threads * patch.cells());
  }

  void add_patches(ir::Kernel counted) {
    constexpr std::size_t widest_access = 16;
    const std::optional<PatchPlan> probe = plan_patches(counted, {Kind::Patches}, call_);
    if (!probe) return;
    std::size_t widest = 1;
    for (const Window& window : probe->windows)
      widest = std::max(widest, info(kernel_[window.array].storage).bytes);
    const auto wide = static_cast<int>(widest_access / widest);
    const auto patch = [&](int across, int down, int columns, int rows) {
      add_patch(*probe, {Kind::Patches, across, down, columns, rows});
    };
    if (std::ranges::any_of(probe->windows, &Window::is_turned)) {
      if (!has_usual_shared_memory()) return;
      // Small elements are worth turning in registers, for the sake of wide stores.
      if (target_.is_processor) return patch(16, 16, wide, 4);
      if (wide > 4) patch(16, 16, wide, 4);
      patch(64, 8, 1, 4);
      patch(64, 8, 1, 8);
      patch(32, 8, 1, 4);
      patch(16, 16, wide, std::min(wide, 4));
      return;
    }
    // A stencil's rows share lines.
    const bool shares_lines =
        std::ranges::any_of(probe->windows, [](const Window& window) { return window.lines > 1; });
    // In short rows, most warps of wide patches would have an edge to see to.
    constexpr int short_row = 4 * warp;
    if (shares_lines && call_.grid[*probe->column.axis] < short_row * wide) patch(128, 1, 1, 8);
    // Bytes take so much work each that a second row's loads should be under way meanwhile.
    const bool wants_two_rows = shares_lines || widest == 1;
    patch(32, 4, wide, wants_two_rows ? 2 : 1);
    patch(32, 4, wide, wants_two_rows ? 1 : 2);
    patch(16, 16, wide, 4);
    patch(32, 8, std::max(wide / 2, 1), 1);
    // These need no alignment.
    patch(128, 1, 1, 8);
    patch(128, 1, 1, 4);
    patch(64, 4, 1, 4);
    patch(128, 2, 1, 2);
  }

  // Returns whether they are likely.
  bool add_tiles(ir::Kernel counted, double trips) {
    constexpr double fewest_trips = 8;
    // Less is over in a few microseconds either way, and tiles take longer to compile.
    constexpr double least_work = 1 << 20;
    const std::optional<TilePlan> plan = plan_tiles(counted, call_);
    if (!plan) return false;
    const bool is_likely = trips >= fewest_trips && cells_ * trips >= least_work;
    for (const Schedule& tiles : tile_shapes(counted, *plan, call_, target_)) add(tiles, is_likely);
    return is_likely;
  }

  // A block has few cells, so that each multiprocessor gets some blocks.
  void add_walks(ir::Kernel counted, double trips) {
    constexpr double fewest_trips = 64;
    constexpr double blocks_per_multiprocessor = 2;
    const std::optional<WalkPlan> plan = plan_walks(counted, call_);
    if (!plan || !has_usual_shared_memory()) return;
    const bool is_along = std::ranges::all_of(plan->walks, &Walk::runs_along_trips);
    // Across cells, four doubles fill a sector of memory. Sixteen helpers for a cell keep enough loads under
    // way.
    const double wanted =
        std::clamp(cells_per_multiprocessor() / blocks_per_multiprocessor, is_along ? 1.0 : 4.0, 16.0);
    const auto most = static_cast<int>(std::bit_ceil<std::uint64_t>(std::min<std::int64_t>(extent(0), warp)));
    const auto cells = static_cast<int>(std::bit_ceil(static_cast<unsigned>(wanted)));
    const auto walks = [&](int across, int helpers, bool is_likely) {
      across = std::clamp(across, 1, most);
      if (const std::optional<Schedule> shape = walk_shape(*plan, across, helpers / across, trips))
        add(*shape, is_likely);
    };
    walks(cells, 256, trips >= fewest_trips && repays_helpers(*plan, cells_per_multiprocessor()));
    walks(cells, 128, false);
    walks(2 * cells, 256, false);
    walks(cells / 2, 128, false);
  }

  void add_loops(const ir::Kernel& counted) {
    const double trips = typical_trips(counted, call_);
    if (target_.is_processor) return void(add_tiles(counted, trips));
    // Tiles of one dimension share little, and leave most multiprocessors without work in a short grid.
    if (axes_ == 1) add_walks(counted, trips);
    const bool has_tiles = add_tiles(counted, trips);
    if (axes_ > 1 && !has_tiles) add_walks(counted, trips);
  }

  const ir::Kernel& kernel_;
  const ir::CallShape& call_;
  Target target_;
  std::size_t axes_ = 0;
  double cells_ = 1;
  std::vector<Schedule> likely_;
  std::vector<Schedule> unlikely_;
};

}  // namespace

std::vector<Schedule> candidates(const ir::Kernel& kernel, const ir::CallShape& call, const Target& target) {
  if (kernel.is_block_level()) {
    return {{.across = kernel.block.back(), .down = ir::threads_in(kernel.block) / kernel.block.back()}};
  }
  return Ranking(kernel, call, target).all();
}

}  // namespace percuda::schedule
