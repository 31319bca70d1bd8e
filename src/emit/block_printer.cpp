#include "src/emit/block_printer.hpp"

#include <fmt/core.h>

#include "src/schedule/inspect.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {

BlockPrinter::BlockPrinter(const schedule::Scheduled& scheduled, bool stoppable)
    : CudaPrinter(scheduled.kernel, stoppable),
      schedule_(scheduled.schedule),
      grid_(schedule::grid_of(scheduled.kernel)) {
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

std::string BlockPrinter::one_cell(const std::vector<std::size_t>& axes) {
  std::vector<std::string> parameters;
  std::vector<std::string> outside;
  // A grid of one dimension has no rows to name.
  if (axes.size() == 1) parameters.emplace_back("int");
  for (const std::size_t axis : axes) {
    parameters.push_back(counter_type(axis) + " " + counter(axis));
    outside.push_back(fmt::format("{0} < 0 || {0} >= {1}", counter(axis), extent(axis)));
  }
  const std::string start = fmt::format("if ({}) return;\n{}", joined(outside, " || "), declare_cell());
  return fmt::format("[&]({}) {{\n{}}}", joined(parameters, ", "),
                     indented(start + function_body(grid_.body)));
}

std::string BlockPrinter::cell_block(const ir::Block& body, std::set<ir::VariableId> given) {
  for (const ir::Parallel::Axis& axis : grid_.axes) given.insert(axis.counter);
  return separate_block(body, given);
}

std::string BlockPrinter::stop_together(const std::string& done, int first_look) {
  if (!is_stoppable()) return "";
  return fmt::format("if (pc::block_should_stop({}, int({} - {}))) return;\n", fault_name(), done,
                     first_look);
}

std::string BlockPrinter::counted_loop(const std::string& index, const std::string& count,
                                       const std::string& body, std::optional<int> unrolling) {
  return fmt::format("#pragma unroll{2}\nfor (int {0} = 0; {0} < {1}; ++{0}) {{\n{3}}}\n", index, count,
                     unrolling ? fmt::format(" {}", *unrolling) : "", indented(body));
}

}  // namespace percuda::emit
