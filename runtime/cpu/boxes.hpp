#pragma once

#include <cstdint>
#include <span>

#include "runtime/engine/native.hpp"
#include "src/passes/cpu_schedule.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::cpu {

// The last axis, unless it is too short to fill half a gang and another is longer.
std::size_t lane_axis_for(std::span<const std::int64_t> grid);

// A grid cut into boxes that a schedule can run, numbered in perl's order of their first cells.
class Boxes {
 public:
  // There are about as many as wanted, if the grid allows; a band is never more than one box high.
  Boxes(std::span<const std::int64_t> grid, const ir::CpuSchedule& schedule, std::int64_t wanted);

  std::int64_t count() const { return counts_[0] * counts_[1] * counts_[2]; }
  runtime::Box operator[](std::int64_t number) const;
  std::uint64_t first_cell(const runtime::Box& box) const;

 private:
  // Into no more than that many pieces, of whole gangs.
  void cut(std::size_t axis, std::int64_t pieces);
  void cut_into_blocks(const ir::CpuSchedule& schedule, std::int64_t wanted);

  std::array<std::int64_t, 3> grid_{1, 1, 1};
  std::array<std::int64_t, 3> sides_{1, 1, 1};
  std::array<std::int64_t, 3> counts_{1, 1, 1};
};

// Covers the cells from `first` up to `end`, in perl's order, with as few boxes as there can be.
void for_each_box_of_cells(std::span<const std::int64_t> grid, std::int64_t first, std::int64_t end,
                           FunctionRef<void(const runtime::Box&)> visit);

}  // namespace percuda::cpu
