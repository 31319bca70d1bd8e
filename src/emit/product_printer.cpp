#include "src/emit/product_printer.hpp"

#include <fmt/core.h>

#include "src/schedule/inspect.hpp"

namespace percuda::emit {

std::string ProductPrinter::pack(const schedule::SharedLoop& loop, const schedule::Panel& panel) {
  const ir::For& counted = loop_at(loop);
  const std::size_t axis = (panel.is_by_row ? schedule().band_axis : schedule().lane_axis).value();
  const ir::VariableId cell = schedule::grid_of(kernel()).axes[axis].counter;
  const std::string begin = spelling().expr(*counted.begin);
  const std::string trips = fmt::format("{} - {}", spelling().expr(*counted.end), begin);
  const std::string group = spelling().claim("group");
  const std::string& trip = trip_;
  spelling().note_value(panel.operand, *panel.value);
  const std::string& member = panels_[panel.operand] =
      add_member(vectors().type(panel.value->type), "panel",
                 fmt::format("[{}][{}]", schedule().most_lanes / ir::gang_size, loop.strip));

  // Under the names of the counters, these are the first cell and the first trip of the group.
  std::string text =
      fmt::format("const pc::i64 {} = {} + {} * pc::gang;\nconst pc::i64 {} = {};\n", spelling().name(cell),
                  panel.is_by_row ? names().first_row : names().first_lane, group,
                  spelling().name(counted.counter), begin);
  std::string elements;
  for (const auto& [element, place] : panel.loads) {
    const std::string packed = spelling().claim("packed");
    const std::string walk = vectors().walk(place.array, spelling().expr(*place.offset.to_expr(kernel())),
                                            place.offset.stride(cell), place.offset.stride(counted.counter));
    text += fmt::format("pc::Lanes<{0}> {1}[{2}];\npc::pack<{0}>({1}, {3}, {4}, 256);\n",
                        vectors().element_type(place.array), packed, loop.strip, walk, trips);
    elements += fmt::format("const auto {} = __builtin_convertvector({}[{}], {});\n",
                            spelling().name(element), packed, trip, type_of(element));
  }
  elements +=
      fmt::format("{}[{}][{}] = {};\n", member, group, trip, vectors().expr(*panel.value, "pc::Mask(-1)"));
  text += nested({fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) {{\n", trip, trips)}, elements);
  const std::string count =
      panel.is_by_row ? fmt::format("({} + pc::gang - 1) / pc::gang", names().rows) : names().gangs;
  return nested({fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) {{\n", group, count)}, text);
}

std::string ProductPrinter::operands(const schedule::SharedLoop& loop, const std::string& row_in_tile) {
  const std::string trip = fmt::format("{} - {}", trip_, spelling().expr(*loop_at(loop).begin));
  std::string text;
  for (const schedule::Panel& panel : loop.panels) {
    const std::string& member = panels_.at(panel.operand);
    const std::string value =
        panel.is_by_row ? fmt::format("((const {0}*) &{1}[{2} / pc::gang][{3}] + {2} % pc::gang)[{4}]",
                                      type_of(panel.operand), member, tile_, trip, row_in_tile)
                        : fmt::format("{}[{}][{}]", member, names().gang, trip);
    text += fmt::format("const auto {} = {};\n", spelling().name(panel.operand), value);
  }
  return text;
}

std::string ProductPrinter::run_tile(const schedule::SharedLoop& loop, const std::string& begin,
                                     const std::string& end, bool is_steady) {
  const ir::For& counted = loop_at(loop);
  const std::string at = spelling().claim("at");
  const auto for_each_row = [&](const std::string& body) {
    const std::string head =
        fmt::format("#pragma clang loop unroll({0})\nfor (int {1} = 0; {1} < {2}; ++{1}) {{\n",
                    is_steady ? "full" : "disable", at, schedule().jammed_rows);
    return nested({head}, fmt::format("const int {} = {} + {};\n{}", names().row, tile_, at, body));
  };
  const ir::VariableSet changed = ir::variables_set_in(counted.body);
  ir::VariableSet own = changed;
  std::string arrays;
  std::string loads;
  std::string takes;
  std::string puts;
  std::string saves;
  for (const ir::VariableId variable : state_of(loop)) {
    const std::string& name = spelling().name(variable);
    own.insert(variable);
    if (!changed.contains(variable)) {
      takes += fmt::format("{} = {};\n", name, kept(variable));
      continue;
    }
    const std::string array = spelling().claim(name + "_tile");
    arrays += fmt::format("{} {}[{}];\n", type_of(variable), array, schedule().jammed_rows);
    loads += fmt::format("{}[{}] = {};\n", array, at, kept(variable));
    takes += fmt::format("{} = {}[{}];\n", name, array, at);
    puts += fmt::format("{}[{}] = {};\n", array, at, name);
    saves += fmt::format("{} = {}[{}];\n", kept(variable), array, at);
  }
  const ir::Block& statements =
      is_steady && loop.is_ragged ? counted.body.front().as<ir::If>()->then : counted.body;
  std::string trip = counters_of_gang() + fmt::format("pc::Mask {} = pc::Mask(-1);\n", on());
  trip += operands(loop, at) + declare(own) + takes;
  trip += until_cells_end(statements, schedule::cell_of(kernel()).label) + puts;
  const std::string head = fmt::format("for (pc::i64 {0} = {1}; {0} < {2}; ++{0}) {{\n", trip_, begin, end);
  const std::string counter = fmt::format("const {} {} = {};\n", spelling().type(counted.counter),
                                          spelling().name(counted.counter), trip_);
  return nested(
      {fmt::format("if ({} < {}) {{\n", begin, end)},
      arrays + for_each_row(loads) + nested({head}, counter + for_each_row(trip)) + for_each_row(saves));
}

std::string ProductPrinter::strip(const schedule::SharedLoop& loop) {
  std::string text;
  for (const schedule::Panel& panel : loop.panels) text += pack(loop, panel);

  const std::string part = spelling().claim("part");
  std::string tile = run_tile(loop, part + ".steady_begin", part + ".steady_end", true);
  if (loop.is_ragged) {
    const std::string side = spelling().claim("side");
    const std::string edge = run_tile(loop, fmt::format("({0} ? {1}.steady_end : {1}.begin)", side, part),
                                      fmt::format("({0} ? {1}.end : {1}.steady_begin)", side, part), false);
    tile = nested(
        {fmt::format("#pragma clang loop unroll(disable)\nfor (int {0} = 0; {0} < 2; ++{0}) {{\n", side)},
        fmt::format("{}if ({}) break;\n{}", edge, side, tile));
  }
  tile = fmt::format("const pc::Trips {0} = {1};\nif ({0}.is_empty()) continue;\n{2}", part,
                     trips_in_strip(loop, tile_), tile);
  return text + nested({fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) {{\n", names().gang, names().gangs),
                        fmt::format("for (int {0} = 0; {0} < {1}; {0} += {2}) {{\n", tile_, names().rows,
                                    schedule().jammed_rows)},
                       tile);
}

}  // namespace percuda::emit
