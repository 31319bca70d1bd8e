#include "src/schedule/tile_shapes.hpp"

#include <algorithm>
#include <cmath>

#include "src/schedule/inspect.hpp"
#include "src/support/parts.hpp"

namespace percuda::schedule {
namespace {

// The counts are of threads across and down, cells across and down, and trips.
Schedule tiles(int across, int down, int columns, int rows, int depth) {
  return {Schedule::Kind::Tiles, across, down, columns, rows, depth};
}

// Arithmetic on doubles is issued at half the rate, and unfused it leaves time for the loads in between.
bool is_bound_by_doubles(const ir::Kernel& kernel, const TilePlan& plan) {
  return !kernel.allows_contraction && std::ranges::all_of(plan.streams, [&](const Stream& stream) {
    return kernel[stream.place.array].storage == Storage::F64 && stream.held == ir::Primitive::F64;
  });
}

std::vector<Schedule> shapes_for(const ir::Kernel& kernel, const TilePlan& plan) {
  if (grid_of(kernel).axes.size() == 1) {
    return {tiles(256, 1, 1, 1, 256), tiles(128, 1, 1, 1, 128), tiles(64, 1, 1, 1, 64),
            tiles(32, 1, 1, 1, 32), tiles(128, 1, 2, 1, 128)};
  }
  std::vector<Schedule> shapes{tiles(16, 16, 8, 8, 8),  tiles(16, 8, 8, 8, 8),  tiles(16, 16, 8, 4, 8),
                               tiles(16, 16, 4, 4, 16), tiles(16, 16, 4, 4, 8), tiles(16, 16, 2, 2, 16),
                               tiles(16, 16, 1, 1, 16), tiles(4, 32, 2, 2, 16), tiles(32, 4, 2, 2, 16)};
  // With more sizes to choose from, a middling grid can give each multiprocessor the same number of tiles.
  if (is_bound_by_doubles(kernel, plan)) {
    shapes.insert(shapes.end(), {tiles(16, 8, 4, 6, 8), tiles(16, 8, 4, 5, 8), tiles(16, 8, 4, 4, 8),
                                 tiles(16, 8, 3, 4, 8), tiles(16, 8, 2, 4, 16), tiles(16, 8, 2, 4, 8)});
  }
  return shapes;
}

std::vector<Schedule> shapes_for_tensor_cores() {
  std::vector<Schedule> shapes{tiles(16, 8, 4, 6, 8), tiles(16, 16, 4, 4, 16), tiles(16, 16, 4, 4, 8),
                               tiles(8, 16, 8, 4, 8), tiles(8, 16, 8, 8, 8),   tiles(8, 16, 4, 2, 16)};
  for (Schedule& shape : shapes) shape.uses_tensor_cores = true;
  return shapes;
}

bool tiles_fit(const ir::Kernel& kernel, const TilePlan& plan, const Schedule& shape, const Target& target) {
  // Two blocks must fit a multiprocessor, so that one can work while the other waits at its barrier.
  constexpr int most_state_words = 1 << 14;
  const int most_shared_bytes = std::min(target.shared_bytes, Target{}.shared_bytes) - (1 << 10);
  // A heavier trip hides its reads of shared memory among fewer cells, and more would only cost registers.
  constexpr int heaviest_step = 256;
  constexpr int heaviest_start = 1024;
  const int words = plan.state_words(kernel);
  const bool is_light = weight_of(plan.trip) * std::clamp(words, 1, 2) * shape.cells() <= heaviest_step &&
                        weight_of(plan.before) * shape.cells() <= heaviest_start;
  return words * shape.cells() * shape.threads() <= most_state_words &&
         plan.shared_bytes(shape) <= most_shared_bytes && (is_light || shape.cells() <= 4);
}

// Of one warp in one trip, in instructions.
double cost_of_warp(const Schedule& shape, const ir::Kernel& kernel, const TilePlan& plan) {
  const double reads = shape.rows + shape.columns;
  if (shape.uses_tensor_cores) return shape.cells() / 2.0 + reads;
  const double arithmetic = shape.cells() * std::max(weight_of(plan.trip), 1);
  if (!is_bound_by_doubles(kernel, plan)) return arithmetic + 2 * reads;
  const double pairs_of_streams = std::max(1.0, static_cast<double>(plan.streams.size()) / 2);
  return std::max(arithmetic + pairs_of_streams * reads, 4 * pairs_of_streams * reads);
}

// On the multiprocessor that gets the most work, counting those that it lacks to hide latency as half.
double most_warps(const Schedule& shape, const TilePlan& plan, const ir::CallShape& call,
                  const Target& target) {
  constexpr double warps_to_hide_latency = 8;
  // With bounds that differ, about half the work is left, and some multiprocessors get this many blocks too
  // many.
  constexpr double unlucky_blocks = 3;
  const std::size_t axes = call.grid.size();
  const auto columns =
      static_cast<double>(parts_of<std::int64_t>(call.grid.back(), shape.across * shape.columns));
  const auto rows = static_cast<double>(
      axes > 1 ? parts_of<std::int64_t>(call.grid[axes - 2], shape.down * shape.rows) : 1);
  const auto planes = static_cast<double>(axes > 2 ? call.grid.front() : 1);
  const auto share_of = [&](double tiles_of_plane) {
    return tiles_of_plane * planes / target.multiprocessors;
  };
  double most = std::ceil(share_of(rows * columns));
  if (plan.ragged) most = share_of(rows * columns / 2) + unlucky_blocks;
  if (axes > 1 && plan.may_be_triangle())
    most = std::ceil(share_of((rows * columns + rows + columns) / 2)) + 0.5;
  const double warps = most * shape.threads() / warp_size;
  return std::max(warps, (warps + warps_to_hide_latency) / 2);
}

}  // namespace

std::vector<Schedule> tile_shapes(const ir::Kernel& kernel, const TilePlan& plan, const ir::CallShape& call,
                                  const Target& target) {
  constexpr std::size_t most_shapes = 9;
  const bool uses_tensor_cores = target.has_tensor_cores && !plan.products.empty();
  // On a processor the cells of a thread are the lanes of its vectors.
  if (target.is_processor && grid_of(kernel).axes.size() == 1) {
    constexpr int heaviest_trip = 128;
    const Schedule lanes = tiles(warp_size, 1, 8, 1, 256);
    const bool fits = weight_of(plan.trip) <= heaviest_trip &&
                      plan.shared_bytes(lanes) <= target.shared_bytes &&
                      call.grid[0] >= std::int64_t{lanes.across} * lanes.columns * target.multiprocessors;
    return fits ? std::vector{lanes} : std::vector<Schedule>{};
  }
  std::vector<Schedule> shapes = uses_tensor_cores ? shapes_for_tensor_cores() : shapes_for(kernel, plan);
  std::erase_if(shapes, [&](const Schedule& shape) { return !tiles_fit(kernel, plan, shape, target); });
  std::ranges::stable_sort(shapes, {}, [&](const Schedule& shape) {
    return most_warps(shape, plan, call, target) * cost_of_warp(shape, kernel, plan);
  });
  shapes.resize(std::min(shapes.size(), most_shapes));
  return shapes;
}

}  // namespace percuda::schedule
