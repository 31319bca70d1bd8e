#pragma once

#include <cstddef>
#include <optional>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// How many cells run in step. That is several of the hardware's vectors, so that each hides the others'
// latency.
inline constexpr int gang_size = 16;

// How a CPU goes through a box of the grid.
struct CpuSchedule {
  // Neighbours along this axis are the lanes of a gang. With none, cells run one at a time.
  std::optional<std::size_t> lane_axis;
  // Gangs that are neighbours along this axis share what they load, so they run one after another, `band` of
  // them, before the lanes move on.
  std::optional<std::size_t> band_axis;
  int band = 1;
  int jammed_rows = 1;  // How many of those one pass of the body does.
  // If not zero, all the cells of a box go through each loop together. It then has no more than this many
  // along the lanes' axis, and no more than `band` along that of the band.
  int most_lanes = 0;
};

// Whether it is a grid whose cells can run in step.
bool runs_in_lanes(const Kernel& kernel, std::size_t lane_axis);
// How many gangs can go round a loop together, if each cell carries that many bytes.
int rows_in_registers(int register_bytes, int carried_bytes);

// Chooses a schedule by how the kernel's indices depend on each axis, and makes the kernel ready for it.
// `register_bytes` is the size of the whole vector register file.
CpuSchedule schedule_for_cpu(Kernel& kernel, std::size_t lane_axis, int register_bytes);

}  // namespace percuda::ir
