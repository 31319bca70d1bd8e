#include "src/emit/phase_printer.hpp"

#include <fmt/core.h>

#include "src/schedule/inspect.hpp"

namespace percuda::emit {
namespace {

ir::VariableSet packed_in_lanes(const schedule::Phases& phases) {
  ir::VariableSet varying;
  for (const schedule::SharedLoop& loop : phases.loops) {
    for (const schedule::Panel& panel : loop.panels) {
      if (!panel.is_by_row) varying.insert(panel.operand);
      for (const auto& [element, place] : panel.loads) varying.insert(element);
    }
  }
  return varying;
}

ir::VariableSet common_to(ir::VariableSet one, const ir::VariableSet& other) {
  std::erase_if(one, [&](ir::VariableId variable) { return !other.contains(variable); });
  return one;
}

}  // namespace

PhasePrinter::PhasePrinter(const ir::Kernel& kernel, const schedule::Phases& phases)
    : GangPrinter(kernel, phases.schedule, std::vector<bool>(kernel.arrays.size()), packed_in_lanes(phases)),
      phases_(phases),
      cell_(schedule::cell_of(kernel).body),
      names_{.block = spelling().claim("block"),
             .rows = spelling().claim("rows"),
             .gangs = spelling().claim("gangs"),
             .row = spelling().claim("row"),
             .gang = spelling().claim("gang")},
      all_trips_(spelling().claim("all_trips")) {}

std::string PhasePrinter::add_member(const std::string& type, std::string_view name,
                                     const std::string& extents) {
  const std::string member = spelling().claim(name);
  members_ += fmt::format("{} {}{};\n", type, member, extents);
  return names_.block + "." + member;
}

std::string PhasePrinter::kept(ir::VariableId variable) {
  std::string& member = kept_[variable];
  if (member.empty()) {
    member = add_member(type_of(variable), spelling().name(variable) + "_kept",
                        fmt::format("[{}][{}]", schedule().band, schedule().most_lanes / ir::gang_size));
  }
  return fmt::format("{}[{}][{}]", member, names_.row, names_.gang);
}

std::string PhasePrinter::parallel(const ir::Parallel& nest) {
  result().axes = static_cast<int>(nest.axes.size());
  std::vector<std::string> loops;
  for (std::size_t axis = 0; axis < nest.axes.size(); ++axis) {
    const std::string& name = spelling().name(nest.axes[axis].counter);
    const int step = axis == schedule().lane_axis   ? schedule().most_lanes
                     : axis == schedule().band_axis ? schedule().band
                                                    : 1;
    firsts_.push_back(step == 1 ? name : spelling().claim(name + "_block"));
    ends_.push_back(spelling().claim(name + "_end"));
    loops.push_back(loop_along(nest, static_cast<int>(axis), firsts_.back(), ends_.back(), step));
  }
  const auto count_along = [&](std::size_t axis, int most, int unit) {
    return fmt::format("(pc::Trips::least({} - {}, {}) + {}) / {}", ends_[axis], firsts_[axis], most,
                       unit - 1, unit);
  };
  const std::size_t lane_axis = schedule().lane_axis.value();
  const int tile = schedule().jammed_rows;
  names_.first_lane = firsts_[lane_axis];
  std::string rows = "1";
  if (const std::optional<std::size_t> axis = schedule().band_axis) {
    names_.first_row = firsts_[*axis];
    rows = fmt::format("{} * {}", count_along(*axis, schedule().band, tile), tile);
  }
  std::string body = fmt::format("const int {} = {};\nconst int {} = {};\n", names_.rows, rows, names_.gangs,
                                 count_along(lane_axis, schedule().most_lanes, ir::gang_size));

  std::vector<std::string> counters;
  counters.reserve(nest.axes.size());
  for (const ir::Parallel::Axis& axis : nest.axes) counters.push_back(spelling().name(axis.counter));
  counters[lane_axis] = spelling().claim(counters[lane_axis] + "_base");
  name_first_cell(counters);
  const int gangs = schedule().most_lanes / ir::gang_size;
  masks_kept_ = add_member("pc::u16", "masks", fmt::format("[{}][{}]", schedule().band, gangs));
  trips_kept_ = add_member("pc::Trips", "trips", fmt::format("[{}][{}]", schedule().band / tile, gangs));
  body += fmt::format("const pc::u64 {} = {};\npc::Trips {};\n", cell_name(), cell_number(nest, firsts_),
                      all_trips_);
  body += phases();
  const std::string type = spelling().claim("Block");
  return fmt::format("struct {0} {{\n{1}}};\nauto& {2} = pc::in_scratch<{0}>({3});\n{4}", type,
                     indented(members_), names_.block, fault_name(), nested(loops, body));
}

std::string PhasePrinter::phases() {
  std::string text;
  std::size_t first = 0;
  for (const schedule::SharedLoop& loop : phases_.loops) {
    text += straight_phase(first, &loop);
    text += shared_loop(loop);
    first = loop.position + 1;
  }
  return first < cell_.size() ? text + straight_phase(first, nullptr) : text;
}

std::string PhasePrinter::counters_of_gang() {
  const std::vector<ir::Parallel::Axis>& axes = schedule::grid_of(kernel()).axes;
  std::string text;
  if (const std::optional<std::size_t> axis = schedule().band_axis) {
    text = fmt::format("const auto {} = {} + {};\n", spelling().name(axes[*axis].counter), names_.first_row,
                       names_.row);
  }
  return text + fmt::format("const auto {} = {} + {} * pc::gang;\n{}", first_lane(), names_.first_lane,
                            names_.gang, lane_counter());
}

std::string PhasePrinter::for_each_gang(const std::string& body) const {
  constexpr std::string_view head = "for (int {0} = 0; {0} < {1}; ++{0}) {{\n";
  return nested({fmt::format(head, names_.row, names_.rows), fmt::format(head, names_.gang, names_.gangs)},
                body);
}

std::string PhasePrinter::visit(std::span<const ir::Stmt> block, const ir::VariableSet& given,
                                const ir::VariableSet& wanted) {
  ir::VariableSet own = ir::variables_set_in(block);
  std::string saves;
  for (const ir::VariableId variable : common_to(own, wanted))
    saves += fmt::format("{} = {};\n", kept(variable), spelling().name(variable));
  std::string loads;
  for (const ir::VariableId variable : common_to(schedule::mentioned_in(block), given)) {
    loads += fmt::format("{} = {};\n", spelling().name(variable), kept(variable));
    own.insert(variable);
  }
  return declare(own) + loads + until_cells_end(block, schedule::cell_of(kernel()).label) + saves +
         fmt::format("{}[{}][{}] = PC_BITS({});\n", masks_kept_, names_.row, names_.gang, on());
}

std::string PhasePrinter::note_trips(const schedule::SharedLoop& loop) {
  const bool is_by_lane = lanes().varies(loop.begin) || lanes().varies(loop.end);
  const std::string& begin = spelling().name(loop.begin);
  const std::string& end = spelling().name(loop.end);
  const std::string own =
      is_by_lane ? fmt::format("of<{}>({}, {}, {})", spelling().type(loop.begin), on(), begin, end)
                 : fmt::format("of({}, {})", begin, end);
  return fmt::format(
      "if (PC_ANY({0})) {{\n  {1}[{2} / {3}][{4}].include(pc::Trips::{5});\n  "
      "{6}.include(pc::Trips::{5});\n}}\n",
      on(), trips_kept_, names_.row, schedule().jammed_rows, names_.gang, own, all_trips_);
}

// The first phase also visits the rows that only fill up a register tile, with no lane on.
std::string PhasePrinter::straight_phase(std::size_t first, const schedule::SharedLoop* next) {
  const std::size_t end = next ? next->position : cell_.size();
  std::string text = counters_of_gang();
  if (next) {
    text += fmt::format("if ({0} % {1} == 0) {2}[{0} / {1}][{3}] = {{}};\n", names_.row,
                        schedule().jammed_rows, trips_kept_, names_.gang);
  }
  if (first == 0) {
    const std::vector<ir::Parallel::Axis>& axes = schedule::grid_of(kernel()).axes;
    const auto is_inside = [&](std::size_t axis) {
      return spelling().name(axes[axis].counter) + " < " + ends_[axis];
    };
    text += fmt::format("pc::Mask {} = PC_MASK({});\n", on(), is_inside(schedule().lane_axis.value()));
    if (const std::optional<std::size_t> axis = schedule().band_axis)
      text += fmt::format("if (!({})) {} = pc::Mask{{}};\n", is_inside(*axis), on());
  } else {
    text += fmt::format("if ({0}[{1}][{2}] == 0) continue;\npc::Mask {3} = pc::mask_of({0}[{1}][{2}]);\n",
                        masks_kept_, names_.row, names_.gang, on());
  }
  text += visit(std::span(cell_).subspan(first, end - first),
                first == 0 ? ir::VariableSet{} : schedule::state_after(kernel(), first - 1),
                next ? schedule::state_after(kernel(), end - 1) : ir::VariableSet{});
  if (!next) return for_each_gang(text);
  return fmt::format("{} = {{}};\n{}", all_trips_, for_each_gang(text + note_trips(*next)));
}

std::string PhasePrinter::shared_loop(const schedule::SharedLoop& loop) {
  const ir::For& counted = loop_at(loop);
  const std::string first = spelling().claim("strip");
  const std::string head = fmt::format("for (pc::i64 {0} = {1}.begin; {0} < {1}.end; {0} += {2}) {{\n", first,
                                       all_trips_, loop.strip);
  std::string body = fmt::format("if (pc::should_stop({}, {}, {}, {} * {})) return;\n", fault_name(),
                                 cell_name(), trips_name(), names_.rows, names_.gangs);
  body += fmt::format("const {0} {1} = {3};\nconst {0} {2} = pc::Trips::least({3} + {4}, {5}.end);\n",
                      spelling().type(counted.counter), spelling().expr(*counted.begin),
                      spelling().expr(*counted.end), first, loop.strip, all_trips_);
  return nested({head}, body + strip(loop));
}

ir::VariableSet PhasePrinter::state_of(const schedule::SharedLoop& loop) const {
  return common_to(schedule::mentioned_in({&cell_[loop.position], 1}),
                   schedule::state_after(kernel(), loop.position - 1));
}

std::string PhasePrinter::trips_in_strip(const schedule::SharedLoop& loop, const std::string& row) {
  return fmt::format("{}[{} / {}][{}].within({}, {})", trips_kept_, row, schedule().jammed_rows, names_.gang,
                     spelling().expr(*loop_at(loop).begin), spelling().expr(*loop_at(loop).end));
}

std::string PhasePrinter::strip(const schedule::SharedLoop& loop) {
  const ir::VariableSet state = state_of(loop);
  std::string text = fmt::format("if ({}.is_empty()) continue;\n", trips_in_strip(loop, names_.row));
  text += counters_of_gang();
  text += fmt::format("pc::Mask {} = pc::mask_of({}[{}][{}]);\n", on(), masks_kept_, names_.row, names_.gang);
  return for_each_gang(text + visit({&cell_[loop.position], 1}, state, state));
}

}  // namespace percuda::emit
