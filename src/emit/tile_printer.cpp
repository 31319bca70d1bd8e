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
    if (axes > 1) sides_.push_back({axes - 2, schedule().down, schedule().rows, spelling().claim("row")});
    sides_.push_back({axes - 1, schedule().across, schedule().columns, spelling().claim("column")});
  }

 private:
  struct Side {
    std::size_t axis;
    int lanes;
    int own;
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
    const int rest = std::max(beside_state, 40 + plan_.words_in_flight(kernel(), schedule()));
    const int blocks = registers / schedule().threads() / (state + rest);
    return fmt::format("__launch_bounds__({}, {}) ", schedule().threads(), std::max(blocks, 1));
  }

  std::string parallel(const ir::Parallel& nest) override {
    std::string text = "// The first cell of this block's tile, and the thread's place in it.\n" +
                       first_cell(nest.axes.size());
    // The first slab is on its way while the cells start, unless they must say which it is.
    if (plan_.is_wanted || plan_.ragged) {
      text += "\n" + before();
      text += "\n" + start_streams(nest);
    } else {
      text += "\n" + start_streams(nest);
      text += "\n" + before();
    }
    text += "\n" + loop();
    return text + "\n" + after();
  }

  std::string first_cell(std::size_t axes) {
    std::string text;
    if (axes > sides_.size())
      text = fmt::format("const {} {} = {};\n", counter_type(0), counter(0), block_along(0));
    const std::string tile = axes > 1 && plan_.may_be_triangle() ? spelling().claim("tile") : "";
    if (!tile.empty()) {
      constexpr int fewest_trips = 128;  // That repay the search.
      text +=
          fmt::format("const pc::TilePlace {} = pc::tile_by_diagonal<{}, {}>(pc::i128({}) - ({}) >= {});\n",
                      tile, schedule().down * schedule().rows, schedule().across * schedule().columns,
                      spelling().expr(*plan_.end), spelling().expr(*plan_.begin), fewest_trips);
    }
    for (Side& side : sides_) {
      const std::string block = tile.empty() ? "" : tile + (&side == &sides_.back() ? ".column" : ".row");
      side.corner = spelling().claim(counter(side.axis) + "_corner");
      side.lane = spelling().claim(counter(side.axis) + "_lane");
      text +=
          fmt::format("const {} {} = {} * {}, {} = {};\n", counter_type(side.axis), counter(side.axis),
                      block_along(side.axis, block), side.lanes * side.own, side.corner, counter(side.axis));
      text += fmt::format("const int {} = {};\n", side.lane, lane_along(side));
    }
    return text;
  }

  // The tensor cores want a warp of 8 by 4 threads, each with its columns in pairs.
  bool has_pairs(const Side& side) const { return schedule().uses_tensor_cores && &side == &sides_.back(); }

  std::string lane_along(const Side& side) const {
    const bool is_across = &side == &sides_.back();
    if (!schedule().uses_tensor_cores)
      return fmt::format("threadIdx.x {} {}", is_across ? '%' : '/', schedule().across);
    const int warps = schedule().across / 4;
    return is_across ? fmt::format("threadIdx.x / 32 % {} * 4 + threadIdx.x % 4", warps)
                     : fmt::format("threadIdx.x / 32 / {} * 8 + threadIdx.x % 32 / 4", warps);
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
    schedule::Polynomial size(1);
    for (int axis = 0; axis < kernel()[array].rank; ++axis)
      size = size * schedule::Polynomial(schedule::Atom{array, static_cast<std::size_t>(axis)});
    std::string arguments =
        fmt::format("{0}, {1}.data, {2}, {3} + {4} * ({5}), {5}", slabs, spelling().name(array), spelt(size),
                    spelt(offset.with(plan_.counter, {})), begin_, spelt(offset.stride(plan_.counter)));
    if (side) {
      arguments += fmt::format(", {}, {} - 1 - {}", spelt(offset.stride(nest.axes[side->axis].counter)),
                               extent(side->axis), side->corner);
    }
    const std::string element = spelling().element_type(array);
    const int pair = side && has_pairs(*side) ? 2 : 1;
    return fmt::format(
        "using {0} = pc::Stream<{1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}>;\n__shared__ {0}::Slabs "
        "{10};\n{0} "
        "{11}({12});\n",
        type, element.substr(element.rfind(' ') + 1), spelling().type(stream.held),
        spelling().type(ir::index_type(kernel())), schedule().threads(), side ? side->lanes * pair : 1,
        side ? side->own / pair : 1, schedule().depth, stream.runs_along_trips, stream.is_certain, slabs,
        name, arguments);
  }

  std::string own_cell() const {
    std::string subscripts;
    for (const Side& side : sides_) subscripts += "[" + side.within + "]";
    return subscripts;
  }

  std::string place(const Side& side) const {
    if (has_pairs(side))
      return fmt::format("{0} + 2 * {1} + {2} % 2 + {2} / 2 * {3}", side.corner, side.lane, side.within,
                         2 * side.lanes);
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
    if (!plan_.ragged) return text + for_own_cells(with_state(plan_.before, {}));

    const std::string type = spelling().type(kernel()[plan_.counter].type);
    const std::string& begin = spelling().name(plan_.ragged->begin);
    const std::string& end = spelling().name(plan_.ragged->end);
    std::string cell = fmt::format("{} {} = 0, {} = 0;\n", type, begin, end);
    if (plan_.is_wanted) cell += spelling().name(*plan_.is_wanted) + " = false;\n";
    cell += with_state(plan_.before, {plan_.ragged->begin, plan_.ragged->end});
    if (plan_.is_wanted) cell += fmt::format("if ({}) ", spelling().name(*plan_.is_wanted));
    cell += fmt::format("{}.add({}, {});\n", range_, begin, end);
    return text + fmt::format("pc::TripRange<{}> {};\n{}{}.share<{}>();\n", type, range_, for_own_cells(cell),
                              range_, schedule().threads());
  }

  std::string for_streams(const std::string& call) const {
    std::string text;
    for (const auto& [element, name] : streams_) text += fmt::format("{}.{};\n", name, call);
    return text;
  }

  std::string count_type() const {
    return plan_.end->range.greatest - plan_.begin->range.least < INT32_MAX - schedule().depth ? "int"
                                                                                               : "pc::i64";
  }

  std::string start_streams(const ir::Parallel& nest) {
    const std::string end = plan_.ragged ? range_ + ".end" : "(" + spelling().expr(*plan_.end) + ")";
    std::string has_trips = fmt::format("{} > {}", end, begin_);
    if (plan_.is_wanted && !plan_.ragged)
      has_trips = fmt::format("__syncthreads_or({}) && {}", spelling().name(*plan_.is_wanted), has_trips);
    std::string text = fmt::format("const {} {} = {};\n", spelling().type(kernel()[plan_.counter].type),
                                   begin_, plan_.ragged ? range_ + ".begin" : spelling().expr(*plan_.begin));
    text += fmt::format("const {0} {1} = {2} ? {0}({3}) - {0}({4}) : 0;\n", count_type(), count_, has_trips,
                        end, begin_);
    for (const schedule::Stream& stream : plan_.streams) text += declare(nest, stream);
    return text + for_streams(fmt::format("fetch<false>({})", up_to_a_slab(count_)));
  }

  std::string up_to_a_slab(const std::string& trips) const {
    return fmt::format("int(pc::at_most<{}>({}, {}))", count_type(), trips, schedule().depth);
  }

  std::string publish(const std::string& slab) {
    std::string text;
    for (const schedule::Stream& stream : plan_.streams) {
      const std::string prepare =
          stream.prepared
              ? fmt::format(", [&]({} {}) {{ return {}; }}", spelling().type(kernel()[stream.loaded].type),
                            spelling().name(stream.loaded), spelling().expr(*stream.prepared))
              : "";
      text += fmt::format("{}.publish({}{});\n", streams_[stream.element], slab, prepare);
    }
    return text + "__syncthreads();\n";
  }

  std::string trip(const ir::Block& body) {
    std::string text = fmt::format("[[maybe_unused]] const {} {} = {} + {} + {};\n",
                                   spelling().type(kernel()[plan_.counter].type),
                                   spelling().name(plan_.counter), begin_, done_, step_);
    std::string elements;
    std::set<ir::VariableId> given{plan_.counter};
    for (const schedule::Stream& stream : plan_.streams) {
      const Side* side = side_of(stream);
      const std::string& name = streams_[stream.element];
      given.insert(stream.element);
      std::string element = fmt::format("{}[{}]", name, side ? side->within : "0");
      if (side && has_pairs(*side)) {
        element = fmt::format("{0}.peek({1}, {2}, 2 * {3} + {4} % 2, {4} / 2)", name, slab_, step_,
                              side->lane, side->within);
      } else {
        text += fmt::format("{}.read({}, {}, {});\n", name, slab_, step_, side ? side->lane : "0");
      }
      elements += fmt::format("const {} {} = {};\n", spelling().type(stream.held),
                              spelling().name(stream.element), element);
    }
    return text + for_own_cells(elements + with_state(body, given));
  }

  std::string slab_on_tensor_cores() {
    constexpr int trips_of_step = 8;
    std::string text;
    for (const auto& [by_row, by_column, factor] : plan_.products) {
      text += fmt::format("pc::add_products({}, {}, {}, {}, {}, {} * {}, {}, {});\n",
                          states_[plan_.results.front().first], spelling().expr(*factor),
                          streams_[plan_.streams[by_row].element], streams_[plan_.streams[by_column].element],
                          slab_, trips_of_step, step_, sides_.front().lane, sides_.back().lane);
    }
    return counted_loop(step_, std::to_string(schedule().depth / trips_of_step), text);
  }

  std::string whole_slab() {
    if (schedule().uses_tensor_cores) return slab_on_tensor_cores();
    const int fitting = heaviest_slab / (schedule().cells() * std::max(schedule::weight_of(plan_.trip), 1));
    const int unrolling =
        std::min({schedule().depth, 16,
                  static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(fitting, 1))))});
    return counted_loop(step_, std::to_string(schedule().depth), trip(plan_.trip), unrolling);
  }

  std::string part_of_slab(const ir::Block& body) {
    return counted_loop(step_, up_to_a_slab(count_ + " - " + done_), trip(body), 1);
  }

  std::string ragged_slab() {
    const std::string whole = whole_slab();
    return fmt::format(
        "if ({0} + {1} >= {2}.common_begin && pc::i64({0} + {1}) + {3} <= {2}.common_end) {{\n{4}}} else "
        "{{\n{5}}}\n",
        begin_, done_, range_, schedule().depth, indented(whole),
        indented(part_of_slab(plan_.ragged->tested_trip)));
  }

  std::string loop() {
    // A look at the start would cost a short launch a tenth of its time.
    constexpr int first_look = 256;
    const int depth = schedule().depth;
    const std::string left = fmt::format("{} - {} - {}", count_, done_, depth);
    std::string round = stop_together(done_, first_look);
    round += fmt::format("if ({} >= {}) {{\n{}}} else {{\n{}}}\n", left, depth,
                         indented(for_streams("fetch<true>()")),
                         indented(for_streams(fmt::format("fetch<false>({})", left))));
    round += plan_.ragged ? ragged_slab() : whole_slab();
    round += publish(slab_ + " ^ 1");
    std::string text = publish("0") + fmt::format("int {} = 0;\n{} {} = 0;\n", slab_, count_type(), done_);
    text += fmt::format("for (; {0} - {1} >= {2}; {1} += {3}, {4} ^= 1) {{\n{5}}}\n", count_, done_,
                        plan_.ragged ? 1 : depth, depth, slab_, indented(round));
    return plan_.ragged ? text : text + "// The trips that fill no slab.\n" + part_of_slab(plan_.trip);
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
  std::string range_ = spelling().claim("range");
  std::string begin_ = spelling().claim("begin");
  std::string count_ = spelling().claim("count");
  std::string done_ = spelling().claim("done");
  std::string slab_ = spelling().claim("slab");
  std::string step_ = spelling().claim("step");
};

}  // namespace

Emitted print_tiles(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix) {
  return TilePrinter(scheduled, stoppable).print(suffix);
}

}  // namespace percuda::emit
