#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>

#include "src/emit/block_printer.hpp"
#include "src/ir/types.hpp"
#include "src/schedule/inspect.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

// Outside the loops over a thread's cells, the counters are those of the tile's first cell.
class TilePrinter final : public BlockPrinter {
 public:
  TilePrinter(const schedule::Scheduled& scheduled, bool stoppable)
      : BlockPrinter(scheduled, stoppable), plan_(std::get<schedule::TilePlan>(scheduled.plan)) {
    const auto axes = static_cast<std::size_t>(result().axes);
    if (axes > 1)
      sides_.push_back({axes - 2, schedule().down, schedule().rows, '/', spelling().claim("row")});
    sides_.push_back({axes - 1, schedule().across, schedule().columns, '%', spelling().claim("column")});
  }

 private:
  struct Side {
    std::size_t axis;
    int lanes;
    int own;
    char operation;  // Gives the lane from the thread's number.
    std::string within;
    std::string corner;
    std::string lane;
  };

  // How much text unrolling may make, by weight.
  static constexpr int heaviest_slab = 2048;
  static constexpr int heaviest_ending = 1024;

  // Without the second number, ptxas would spend so many registers that a block ran alone.
  std::string attributes() override {
    constexpr int registers = 1 << 16;
    constexpr int beside_state = 64;
    const int state = plan_.state_words(kernel()) * schedule().cells();
    if (state < beside_state / 2) return fmt::format("__launch_bounds__({}) ", schedule().threads());
    const int blocks = registers / schedule().threads() / (state + beside_state);
    return fmt::format("__launch_bounds__({}, {}) ", schedule().threads(), std::max(blocks, 1));
  }

  std::string parallel(const ir::Parallel& nest) override {
    std::string text = "// The first cell of this block's tile, and the thread's place in it.\n" +
                       first_cell(nest.axes.size());
    for (const schedule::Stream& stream : plan_.streams) text += declare(nest, stream);
    text += "\n" + before();
    text += "\n" + loop();
    return text + "\n" + after();
  }

  std::string first_cell(std::size_t axes) {
    std::string text;
    if (axes > sides_.size())
      text = fmt::format("const {} {} = {};\n", counter_type(0), counter(0), block_along(0));
    for (Side& side : sides_) {
      side.corner = spelling().claim(counter(side.axis) + "_corner");
      side.lane = spelling().claim(counter(side.axis) + "_lane");
      text += fmt::format("const {} {} = {} * {}, {} = {};\n", counter_type(side.axis), counter(side.axis),
                          block_along(side.axis), side.lanes * side.own, side.corner, counter(side.axis));
      text +=
          fmt::format("const int {} = threadIdx.x {} {};\n", side.lane, side.operation, schedule().across);
    }
    return text;
  }

  const Side* side_of(const schedule::Stream& stream) const {
    if (stream.varies == schedule::Stream::Varies::Never) return nullptr;
    return stream.varies == schedule::Stream::Varies::ByRow ? &sides_.front() : &sides_.back();
  }

  std::string declare(const ir::Parallel& nest, const schedule::Stream& stream) {
    const auto& [array, offset] = stream.place;
    const Side* side = side_of(stream);
    const std::string& name = streams_[stream.element] = spelling().claim(spelling().name(array) + "_stream");
    const std::string type = spelling().claim(name + "_type");
    const std::string slabs = spelling().claim(spelling().name(array) + "_slabs");
    std::string arguments =
        fmt::format("{}, {}.data + ({}), {}", slabs, spelling().name(array),
                    spelt(offset.with(plan_.counter, plan_.begin)), spelt(offset.stride(plan_.counter)));
    if (side) {
      arguments += fmt::format(", {}, {} - 1 - {}", spelt(offset.stride(nest.axes[side->axis].counter)),
                               extent(side->axis), side->corner);
    }
    const std::string element = spelling().element_type(array);
    return fmt::format(
        "using {0} = pc::Stream<{1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}>;\n__shared__ {0}::Slabs {9};\n{0} "
        "{10}({11});\n",
        type, element.substr(element.rfind(' ') + 1), spelling().type(stream.held),
        spelling().type(ir::index_type(kernel())), schedule().threads(), side ? side->lanes : 1,
        side ? side->own : 1, schedule().depth, stream.runs_along_trips, slabs, name, arguments);
  }

  std::string own_cell() const {
    std::string subscripts;
    for (const Side& side : sides_) subscripts += "[" + side.within + "]";
    return subscripts;
  }

  static std::string place(const Side& side) {
    return fmt::format("{} + {} + {} * {}", side.corner, side.lane, side.within, side.lanes);
  }

  std::string for_own_cells(std::string body, bool is_unrolled = true) const {
    for (std::size_t at = sides_.size(); at-- > 0;) {
      body = counted_loop(sides_[at].within, std::to_string(sides_[at].own), body,
                          is_unrolled ? std::nullopt : std::optional(1));
    }
    return body;
  }

  // A block that runs for every cell of the tile, with those of the cell's own variables that it needs.
  std::string with_state(const ir::Block& block, std::set<ir::VariableId> given) {
    const ir::VariableSet mentioned = schedule::mentioned_in(block);
    std::string text;
    for (const Side& side : sides_) {
      if (!mentioned.contains(schedule::grid_of(kernel()).axes[side.axis].counter)) continue;
      text += fmt::format("const {0} {1} = pc::at_most<{0}>({2}, {3} - 1);\n", counter_type(side.axis),
                          counter(side.axis), place(side), extent(side.axis));
    }
    for (const ir::VariableId variable : plan_.state) {
      if (!mentioned.contains(variable)) continue;
      given.insert(variable);
      text += fmt::format("{}& {} = {}{};\n", spelling().type(kernel()[variable].type),
                          spelling().name(variable), states_[variable], own_cell());
    }
    for (const std::optional<ir::VariableId>& flag : {plan_.is_wanted, plan_.has_failed}) {
      if (flag) given.insert(*flag);
    }
    return text + cell_block(block, given);
  }

  std::string declare_for_cells(ir::VariableId variable, const std::string& name) {
    std::string extents;
    for (const Side& side : sides_) extents += fmt::format("[{}]", side.own);
    return fmt::format("{} {}{} = {{}};\n", spelling().type(kernel()[variable].type), name, extents);
  }

  std::string before() {
    std::string text;
    for (const ir::VariableId variable : plan_.state) {
      text += declare_for_cells(variable,
                                states_[variable] = spelling().claim(spelling().name(variable) + "_of"));
    }
    for (const std::optional<ir::VariableId>& flag : {plan_.is_wanted, plan_.has_failed}) {
      if (flag) text += fmt::format("bool {} = false;\n", spelling().name(*flag));
    }
    return text + for_own_cells(with_state(plan_.before, {}));
  }

  std::string for_streams(const std::string& call) const {
    std::string text;
    for (const auto& [element, name] : streams_) text += fmt::format("{}.{};\n", name, call);
    return text;
  }

  std::string trip(const std::string& slab, const std::string& done, const std::string& step) {
    const std::string type = spelling().type(kernel()[plan_.counter].type);
    std::string text = fmt::format("[[maybe_unused]] const {0} {1} = {0}({2}) + {3} + {4};\n", type,
                                   spelling().name(plan_.counter), spelt(plan_.begin), done, step);
    std::string elements;
    std::set<ir::VariableId> given{plan_.counter};
    for (const schedule::Stream& stream : plan_.streams) {
      const Side* side = side_of(stream);
      const std::string& name = streams_[stream.element];
      given.insert(stream.element);
      text += fmt::format("{}.read({}, {}, {});\n", name, slab, step, side ? side->lane : "0");
      elements += fmt::format("const {} {} = {}[{}];\n", spelling().type(stream.held),
                              spelling().name(stream.element), name, side ? side->within : "0");
    }
    return text + for_own_cells(elements + with_state(plan_.trip, given));
  }

  std::string loop() {
    const std::string count = spelling().claim("count");
    const std::string done = spelling().claim("done");
    const std::string slab = spelling().claim("slab");
    const std::string step = spelling().claim("step");
    const int depth = schedule().depth;
    const int fitting = heaviest_slab / (schedule().cells() * std::max(schedule::weight_of(plan_.trip), 1));
    const int unrolling =
        std::min({depth, 16, static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(fitting, 1))))});

    std::string whole =
        is_stoppable() ? fmt::format("if (pc::block_should_stop({}, {})) return;\n", fault_name(), done) : "";
    const std::string left = fmt::format("{} - {} - {}", count, done, depth);
    whole += fmt::format("if ({} >= {}) {{\n{}}} else {{\n{}}}\n", left, depth,
                         indented(for_streams("fetch<true>()")),
                         indented(for_streams(fmt::format("fetch<false>({})", left))));
    whole += counted_loop(step, std::to_string(depth), trip(slab, done, step), unrolling);
    whole += for_streams(fmt::format("publish({} ^ 1)", slab)) + "__syncthreads();\n";

    std::string text = fmt::format("int {} = int({});\n", count, spelt(plan_.end - plan_.begin));
    if (plan_.is_wanted)
      text += fmt::format("if (!__syncthreads_or({})) {} = 0;\n", spelling().name(*plan_.is_wanted), count);
    text += for_streams(fmt::format("fetch<false>({})", count)) + for_streams("publish(0)") +
            "__syncthreads();\n";
    text += fmt::format("int {0} = 0, {1} = 0;\nfor (; {2} - {0} >= {3}; {0} += {3}, {1} ^= 1) {{\n{4}}}\n",
                        done, slab, count, depth, indented(whole));
    return text + "// The trips that fill no slab.\n" +
           counted_loop(step, fmt::format("{} - {}", count, done), trip(slab, done, step), 1);
  }

  std::string redo() {
    std::vector<std::size_t> axes;
    std::vector<std::string> places(2 - sides_.size(), "0");
    for (const Side& side : sides_) {
      axes.push_back(side.axis);
      places.push_back(place(side));
    }
    const std::string name = spelling().claim("as_written");
    const std::string body = fmt::format("const auto {} = {};\n", name, one_cell(axes)) +
                             for_own_cells(fmt::format("{}({});\n", name, joined(places, ", ")), false);
    return fmt::format("if ({}) {{\n{}}}\n", spelling().name(*plan_.has_failed),
                       indented(body + "return;\n"));
  }

  std::string after() {
    const bool is_unrolled = schedule::weight_of(plan_.after) * schedule().cells() <= heaviest_ending;
    std::string text = plan_.has_failed ? redo() : "";
    std::string cell;
    for (const Side& side : sides_) {
      cell += fmt::format("const {0} {1} = {2};\nif ({1} >= {3}) continue;\n", counter_type(side.axis),
                          counter(side.axis), place(side), extent(side.axis));
    }
    std::set<ir::VariableId> given;
    std::string moves;
    for (const auto& [changed, result] : plan_.results) {
      // A loop that stays rolled needs its array in memory, where the accumulators must never be.
      const std::string source =
          is_unrolled ? states_[changed] : spelling().claim(spelling().name(result) + "_of");
      if (!is_unrolled) {
        text += declare_for_cells(result, source);
        moves += fmt::format("{0}{2} = {1}{2};\n", source, states_[changed], own_cell());
      }
      given.insert(result);
      cell += fmt::format("const {} {} = {}{};\n", spelling().type(kernel()[result].type),
                          spelling().name(result), source, own_cell());
    }
    if (!moves.empty()) text += for_own_cells(moves);
    return text + for_own_cells(cell + declare_cell() + cell_block(plan_.after, given), is_unrolled);
  }

  const schedule::TilePlan& plan_;
  std::vector<Side> sides_;
  std::map<ir::VariableId, std::string> streams_;  // By their elements.
  std::map<ir::VariableId, std::string>
      states_;  // The arrays that hold a variable for each of the thread's cells.
};

}  // namespace

Emitted print_tiles(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix) {
  return TilePrinter(scheduled, stoppable).print(suffix);
}

}  // namespace percuda::emit
