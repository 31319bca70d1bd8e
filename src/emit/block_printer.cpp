#include "src/emit/block_printer.hpp"

#include <fmt/core.h>

#include "src/schedule/inspect.hpp"

namespace percuda::emit {

BlockPrinter::BlockPrinter(const ir::Kernel& kernel, const schedule::Schedule& schedule, bool stoppable)
    : CudaPrinter(kernel, stoppable), schedule_(schedule), grid_(schedule::grid_of(kernel)) {
  result().axes = static_cast<int>(grid_.axes.size());
}

std::string BlockPrinter::counter(std::size_t axis) { return spelling().name(grid_.axes[axis].counter); }
std::string BlockPrinter::counter_type(std::size_t axis) {
  return spelling().type(grid_.axes[axis].extent->type);
}
std::string BlockPrinter::extent(std::size_t axis) { return spelling().expr(*grid_.axes[axis].extent); }

std::string BlockPrinter::block_along(std::size_t axis, const std::string& within_launch) {
  const std::string first = spelling().claim(counter(axis) + "_first");
  add_parameter(
      {Parameter::Meaning::FirstOfAxis, grid_.axes[axis].extent->primitive(), 0, static_cast<int>(axis)},
      first);
  const std::string own = fmt::format("blockIdx.{}", "xyz"[grid_.axes.size() - 1 - axis]);
  return fmt::format("({} + {}({}))", first, counter_type(axis), within_launch.empty() ? own : within_launch);
}

std::string BlockPrinter::declare_cell() {
  std::vector<std::string> counters;
  counters.reserve(grid_.axes.size());
  for (std::size_t axis = 0; axis < grid_.axes.size(); ++axis) counters.push_back(counter(axis));
  return fmt::format("[[maybe_unused]] const pc::u64 {} = {};\n", cell_name(), cell_number(grid_, counters));
}

std::string BlockPrinter::cell_block(const ir::Block& body, std::set<ir::VariableId> given) {
  for (const ir::Parallel::Axis& axis : grid_.axes) given.insert(axis.counter);
  return separate_block(body, given);
}

}  // namespace percuda::emit
