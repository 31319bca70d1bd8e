#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "src/emit/block_printer.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

// Outside the loops over a patch's cells, the counters are those of its first cell.
class PatchPrinter final : public BlockPrinter {
 public:
  PatchPrinter(const schedule::Scheduled& scheduled, bool stoppable)
      : BlockPrinter(scheduled.kernel, scheduled.schedule, stoppable),
        plan_(std::get<schedule::PatchPlan>(scheduled.plan)) {
    if (plan_.row.axis) sides_.push_back(plan_.row);
    sides_.push_back(plan_.column);
  }

 private:
  // With a call to report an error in sight, ptxas would spill to keep to its fewest registers.
  std::string attributes() override {
    constexpr int fewest_resident_threads = 512;
    const int threads = schedule().threads();
    if (!ir::has_checks(kernel().body)) return fmt::format("__launch_bounds__({}) ", threads);
    return fmt::format("__launch_bounds__({}, {}) ", threads, std::max(fewest_resident_threads / threads, 1));
  }

  std::string parallel(const ir::Parallel& nest) override {
    std::string text = "// The first cell of this thread's patch.\n" + first_cell(nest.axes.size());
    for (const schedule::Window& window : plan_.windows) text += declare(window);
    const std::string is_inside = spelling().claim("is_inside");
    text += fmt::format("const bool {} =\n    {};\n\n", is_inside,
                        joined(conditions_for_interior(), " &&\n    "));
    if (plan_.has_failed) {
      const std::string has_failed = spelling().name(*plan_.has_failed);
      text +=
          fmt::format("bool {} = false;\nif ({}) {{\n{}}}\n", has_failed, is_inside, indented(interior()));
      return text + edges(fmt::format("(!{} || {})", is_inside, has_failed));
    }
    // A cell that fails ends its thread, so what the warp does together comes first.
    text += edges("!" + is_inside);
    text += fmt::format("if (!{}) return;\n\n", is_inside);
    return text + interior();
  }

  std::string spelt(const schedule::Polynomial& polynomial) {
    return spelling().expr(*polynomial.to_expr(kernel()));
  }

  std::string first_cell(std::size_t axes) {
    std::vector<std::string> values;
    values.reserve(axes);
    for (std::size_t axis = 0; axis < axes; ++axis) values.push_back(block_along(axis));
    const auto spread = [&](const schedule::Side& side, int threads, char operation) {
      std::string& value = values[*side.axis];
      if (threads == schedule().threads()) {
        value = fmt::format("{} * {} + int(threadIdx.x)", value, threads);
      } else if (threads > 1) {
        value = fmt::format("{} * {} + int(threadIdx.x {} {})", value, threads, operation, schedule().across);
      }
      if (side.cells > 1)
        value = fmt::format(fmt::runtime(threads > 1 ? "({}) * {}" : "{} * {}"), value, side.cells);
    };
    if (plan_.row.axis) spread(plan_.row, schedule().down, '/');
    spread(plan_.column, schedule().across, '%');
    const std::size_t across = *plan_.column.axis;
    if (plan_.skew)
      values[across] += fmt::format(" - int(({}) & {})", spelt(*plan_.skew), plan_.column.cells - 1);

    const auto declaration = [&](std::size_t axis) {
      return fmt::format("const {} {} = {};\n", counter_type(axis), counter(axis), values[axis]);
    };
    std::string text;
    for (std::size_t axis = 0; axis < axes; ++axis) text += axis == across ? "" : declaration(axis);
    return text + declaration(across);
  }

  std::string declare(const schedule::Window& window) {
    const std::string array = spelling().name(window.array);
    const std::string& name = names_[window.copy] = spelling().claim(array + "_window");
    std::string text = fmt::format("const pc::Window<{}, {}, {}, {}> {}({}, {}, {});\n",
                                   spelling().element_type(window.array), window.lines, window.length,
                                   window.chunk, name, array, spelt(window.first), spelt(window.pitch));
    if (!passes_through_tile(plan_, window)) return text;
    const std::string tile = spelling().claim(array + "_tile");
    text += fmt::format("__shared__ {} {}[{}][{} + 1];\n", spelling().element_type(window.copy), tile,
                        schedule().across, schedule().down * window.length);
    return text + fmt::format("{}.load_through<{}, {}>({}, {}.data);\n", name, schedule().across,
                              schedule().down, tile, spelling().name(window.copy));
  }

  std::vector<std::string> conditions_for_interior() {
    std::vector<std::string> conditions;
    if (plan_.skew) conditions.push_back(counter(*plan_.column.axis) + " >= 0");
    for (const schedule::Side& side : sides_) {
      conditions.push_back(fmt::format("{} + {} <= {}", counter(*side.axis), side.cells, extent(*side.axis)));
    }
    for (schedule::Polynomial margin : plan_.margins) {
      // It is least at one corner of the patch.
      for (const schedule::Side& side : sides_) {
        margin = margin +
                 std::min<std::int64_t>(margin.stride(side.counter).constant_term(), 0) * (side.cells - 1);
      }
      conditions.push_back(spelt(margin) + " >= 0");
    }
    for (const schedule::Window& window : plan_.windows)
      conditions.push_back(names_[window.copy] + ".can_move()");
    return conditions;
  }

  // The body as it was written, as a function of the counters of these axes, which may be outside the grid.
  std::string one_cell(const std::vector<std::size_t>& axes) {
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
                       indented(start + function_body(schedule::grid_of(kernel()).body)));
  }

  std::string edges(std::string is_on_edge) {
    std::vector<std::size_t> axes;
    for (const schedule::Side& side : sides_) {
      axes.push_back(*side.axis);
      is_on_edge += fmt::format(" && {} < {}", counter(*side.axis), extent(*side.axis));
    }
    return fmt::format("pc::share_edges<{}, {}>({}, {}, {}, {});\n", plan_.row.cells, plan_.column.cells,
                       is_on_edge, plan_.row.axis ? counter(*plan_.row.axis) : "0",
                       counter(*plan_.column.axis), one_cell(axes));
  }

  std::string interior() {
    std::string loads;
    std::string stores;
    for (const schedule::Window& window : plan_.windows) {
      const std::string copy = spelling().name(window.copy);
      if (window.is_loaded && !passes_through_tile(plan_, window)) {
        loads += fmt::format("{}.load({}.data);\n", names_[window.copy], copy);
      }
      if (window.is_stored) stores += fmt::format("{}.store({}.data);\n", names_[window.copy], copy);
    }

    // The cells go in perl's order, so that the first to fail is the thread's earliest.
    std::vector<schedule::Side> inner_first = sides_;
    std::ranges::sort(inner_first, std::greater{}, &schedule::Side::axis);
    std::string corner;
    std::set<ir::VariableId> given{plan_.row.within, plan_.column.within};
    if (plan_.has_failed) {
      given.insert(*plan_.has_failed);
      stores = fmt::format("if (!{}) {{\n{}}}\n", spelling().name(*plan_.has_failed), indented(stores));
    }
    std::string cells = declare_cell() + cell_block(plan_.interior, given);
    for (const schedule::Side& side : inner_first) {
      const std::string name = counter(*side.axis);
      const std::string first = spelling().claim(name + "_corner");
      const std::string within = spelling().name(side.within);
      corner += fmt::format("[[maybe_unused]] const {} {} = {};\n", counter_type(*side.axis), first, name);
      cells.insert(0, fmt::format("[[maybe_unused]] const {} {} = {} + {};\n", counter_type(*side.axis), name,
                                  first, within));
      cells = fmt::format("#pragma unroll\nfor (int {0} = 0; {0} < {1}; ++{0}) {{\n{2}}}\n", within,
                          side.cells, indented(cells));
    }
    return loads + corner + cells + stores;
  }

  const schedule::PatchPlan& plan_;
  std::vector<schedule::Side> sides_;
  std::map<ir::ArrayId, std::string> names_;  // Of the windows, by their copies.
};

}  // namespace

Emitted print_patches(const schedule::Scheduled& scheduled, bool stoppable, std::string_view suffix) {
  return PatchPrinter(scheduled, stoppable).print(suffix);
}

}  // namespace percuda::emit
