#include "runtime/cpu/boxes.hpp"

#include <algorithm>

#include "src/support/parts.hpp"

namespace percuda::cpu {

std::size_t lane_axis_for(std::span<const std::int64_t> grid) {
  std::size_t best = grid.size() - 1;
  for (std::size_t axis = best; axis-- > 0 && grid[best] < ir::gang_size / 2;) {
    if (grid[axis] > grid[best]) best = axis;
  }
  return best;
}

Boxes::Boxes(std::span<const std::int64_t> grid, const ir::CpuSchedule& schedule, std::int64_t wanted) {
  std::ranges::copy(grid, grid_.begin());
  if (schedule.most_lanes > 0) {
    cut_into_blocks(schedule, wanted);
    return;
  }
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const std::int64_t unit = axis == schedule.lane_axis ? ir::gang_size : 1;
    const std::int64_t side =
        axis == schedule.band_axis ? schedule.band : parts_of(parts_of(grid[axis], unit), wanted) * unit;
    sides_.at(axis) = std::max<std::int64_t>(side, 1);
    counts_.at(axis) = parts_of(grid[axis], sides_.at(axis));
    wanted = parts_of(wanted, std::max<std::int64_t>(counts_.at(axis), 1));
  }
}

void Boxes::cut(std::size_t axis, std::int64_t pieces) {
  const std::int64_t gangs = std::max<std::int64_t>(parts_of(grid_.at(axis), ir::gang_size), 1);
  sides_.at(axis) = parts_of(gangs, pieces) * ir::gang_size;
  counts_.at(axis) = parts_of(grid_.at(axis), sides_.at(axis));
}

// A block loads least for its work if it is large and square.
void Boxes::cut_into_blocks(const ir::CpuSchedule& schedule, std::int64_t wanted) {
  const std::size_t across = schedule.lane_axis.value();
  counts_ = grid_;
  cut(across, std::max<std::int64_t>(parts_of(grid_.at(across), schedule.most_lanes), 1));
  if (!schedule.band_axis) {
    if (count() == 0) return;
    const std::int64_t pieces = parts_of(wanted, count() / counts_.at(across));
    return cut(across, parts_of(counts_.at(across), pieces) * pieces);
  }
  const std::size_t down = *schedule.band_axis;
  cut(down, std::max<std::int64_t>(parts_of(grid_.at(down), schedule.band), 1));
  while (count() > 0 && count() < wanted) {
    const std::size_t axis = sides_.at(across) > sides_.at(down) ? across : down;
    if (sides_.at(axis) <= 2 * ir::gang_size) return;
    cut(axis, parts_of(grid_.at(axis), sides_.at(axis) - ir::gang_size));
  }
}

runtime::Box Boxes::operator[](std::int64_t number) const {
  runtime::Box box;
  for (std::size_t axis = grid_.size(); axis-- > 0;) {
    box.first.at(axis) = number % counts_.at(axis) * sides_.at(axis);
    box.end.at(axis) = std::min(box.first.at(axis) + sides_.at(axis), grid_.at(axis));
    number /= counts_.at(axis);
  }
  return box;
}

std::uint64_t Boxes::first_cell(const runtime::Box& box) const {
  return (box.first[0] * grid_[1] + box.first[1]) * grid_[2] + box.first[2];
}

void for_each_box_of_cells(std::span<const std::int64_t> grid, std::int64_t first, std::int64_t end,
                           FunctionRef<void(const runtime::Box&)> visit) {
  while (first < end) {
    runtime::Box box;
    std::int64_t rest = first;
    std::int64_t cells = 1;
    bool is_whole_so_far = true;
    for (std::size_t axis = grid.size(); axis-- > 0;) {
      const std::int64_t start = axis == 0 ? rest : rest % grid[axis];
      if (axis > 0) rest /= grid[axis];
      const std::int64_t side = is_whole_so_far ? std::min(grid[axis] - start, (end - first) / cells) : 1;
      box.first.at(axis) = start;
      box.end.at(axis) = start + side;
      cells *= side;
      is_whole_so_far &= side == grid[axis];
    }
    visit(box);
    first += cells;
  }
}

}  // namespace percuda::cpu
