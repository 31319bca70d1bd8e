// A cell is a lambda, so that an error leaves it and not the kernel: the thread is still needed at each
// barrier. It only sets `halted`, and runs no more cells.

#include "src/emit/collective_printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/analysis/invariants.hpp"
#include "src/emit/collective_prelude.hpp"
#include "src/emit/cuda_printer.hpp"
#include "src/emit/ordered_prelude.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/prelude/tree.hpp"
#include "src/schedule/pace_loops.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {
namespace {

using Nest = schedule::CollectivePlan::Nest;
using OrderedFold = schedule::CollectivePlan::OrderedFold;

class CollectivePrinter final : public CudaPrinter {
 public:
  CollectivePrinter(const schedule::CollectivePlan& plan, bool stoppable)
      : CudaPrinter(plan.kernel, stoppable), plan_(plan) {}

  Emitted print_function(std::string_view suffix, bool in_slices = false) && {
    std::string body = fmt::format(
        "[[maybe_unused]] auto* const {} = reinterpret_cast<pc::Board*>(pc::board_of({}));\n"
        "[[maybe_unused]] pc::u32 {} = 0;\nbool {} = false;\n",
        own("board"), fault_name(), trips_name(), own("halted"));
    if (in_slices) body += fmt::format("if (pc::is_outside_slice({})) return;\n", own("board"));
    if (plan_.is_time_loop) {
      let_other_threads_write();
      body += fmt::format("pc::Steps {}({}, {});\n", own("steps"), own("board"), fault_name());
      if (plan_.has_log) {
        body += fmt::format("auto* const {} = reinterpret_cast<double*>(pc::board_of({}) + {});\n",
                            own("term_log"), fault_name(), plan_.offset_of_log());
      }
    } else {
      result().axes = static_cast<int>(
          std::ranges::find_if(kernel().body, [](const ir::Stmt& stmt) { return stmt.as<ir::Parallel>(); })
              ->as<ir::Parallel>()
              ->axes.size());
      body += fmt::format("[[maybe_unused]] const pc::u64 {} = pc::after_all_cells;\n", cell_name());
    }
    for (const schedule::Histogram& histogram : plan_.histograms) body += bins_of(histogram);
    body += function_body(kernel().body);
    add_pointer(Parameter::Meaning::Fault, "pc::Fault*", fault_name());
    result().entry = spelling().claim(kernel().name + std::string(suffix));
    result().text = function(fmt::format("extern \"C\" __global__ void __launch_bounds__({}, 1) {}",
                                         plan_.threads, result().entry),
                             body);
    return std::move(result());
  }

 private:
  // The name of something of the printer's own, which is the same each time.
  const std::string& own(const std::string& wanted) {
    std::string& name = own_names_[wanted];
    if (name.empty()) name = spelling().claim(wanted);
    return name;
  }

  std::string declared_as(ir::VariableId variable) {
    return fmt::format("{} {}", spelling().type(kernel()[variable].type), spelling().name(variable));
  }

  static std::string lambda(const std::string& name, const std::string& parameters, const std::string& body) {
    return fmt::format("const auto {} = [&]({}) PC_INLINE {{\n{}}};\n", name, parameters, indented(body));
  }

  std::string failure(const ir::Check& check) override {
    std::vector<std::string> values;
    values.reserve(check.values.size());
    for (const ir::ExprPtr& value : check.values) values.push_back(spelling().expr(*value));
    if (plan_.is_time_loop && !is_in_cell_) {
      return fmt::format("return {}.leads() ? {} : void();\n", own("steps"),
                         report(check, own("steps") + ".cells_before", values));
    }
    return fmt::format("return {} = true, {};\n", own("halted"), report(check, cell_name(), values));
  }

  std::string start_of_trip() override {
    if (!is_in_cell_) return fmt::format("if (!{}.may_go_on({})) return;\n", own("steps"), own("halted"));
    if (!is_stoppable()) return "";
    return fmt::format("if (pc::should_stop({}, {}, {})) return void({} = true);\n", fault_name(),
                       cell_name(), trips_name(), own("halted"));
  }

  std::string bins_name(const schedule::Histogram& histogram) {
    return own(spelling().name(histogram.array) + "_bins");
  }
  std::string flush_name(const schedule::Histogram& histogram) {
    return own(spelling().name(histogram.array) + "_flush");
  }

  std::string bins_of(const schedule::Histogram& histogram) {
    return fmt::format("const pc::Bins<{}, {}> {}({}, {}, {});\n", spelling().element_type(histogram.array),
                       histogram.has_fractions ? "double" : "pc::u32", bins_name(histogram),
                       spelling().name(histogram.array), &histogram - plan_.histograms.data(),
                       plan_.histograms.size()) +
           lambda(flush_name(histogram), declared_as(histogram.offset) + ", " + declared_as(histogram.amount),
                  separate_block(histogram.flush, {histogram.offset, histogram.amount}));
  }

  std::string update(const ir::Update& update) override {
    const auto histogram = std::ranges::find_if(plan_.histograms, [&](const schedule::Histogram& known) {
      return known.additions.contains(update.old);
    });
    if (histogram == plan_.histograms.end() || !histogram->additions.at(update.old).amount) {
      return CudaPrinter::update(update);
    }
    const auto& [amount, opposite] = histogram->additions.at(update.old);
    const std::string misses =
        fmt::format("{}!{}.add({}, {}{})", opposite ? "(" + spelling().expr(*opposite) + ") != 0 || " : "",
                    bins_name(*histogram), spelling().element(*update.array, *update.index),
                    spelling().expr(*amount), histogram->may_carry ? ", " + flush_name(*histogram) : "");
    return fmt::format("if ({}) {{\n{}}}\n", misses, indented(CudaPrinter::update(update)));
  }

  bool walks_rows(const ir::Parallel& nest, const Nest& planned) const {
    return plan_.walks_rows && nest.axes.size() > 1 && planned.runs.cells == 1 && !planned.follows_tree;
  }

  // Declares the counters of the cell at `place`.
  std::string counters(const ir::Parallel& nest, bool knows_row = false) {
    std::string text =
        fmt::format("[[maybe_unused]] pc::u64 {} = {};\n", own("rest"), own(knows_row ? "row" : "place"));
    for (std::size_t axis = nest.axes.size(); axis-- > 0;) {
      std::string value = axis == 0 ? own("rest")
                                    : fmt::format("pc::take_counter({}, {})", own("rest"),
                                                  spelling().expr(*nest.axes[axis].extent));
      if (knows_row && axis + 1 == nest.axes.size()) value = own("column");
      text += fmt::format("[[maybe_unused]] const {} = {};\n", declared_as(nest.axes[axis].counter), value);
    }
    return text;
  }

  std::string cell_lambda(const ir::Parallel& nest, const Nest& planned) {
    std::set<ir::VariableId> given;
    for (std::size_t at = 0; at < kernel().variables.size(); ++at)
      given.insert(static_cast<ir::VariableId>(at));
    for (const ir::VariableId variable : ir::variables_set_in(nest.body)) given.erase(variable);

    std::string parameters = "pc::u64 " + own("place");
    std::string body = counters(nest, walks_rows(nest, planned));
    body += fmt::format("[[maybe_unused]] const pc::u64 {} = {}{};\n", cell_name(),
                        plan_.is_time_loop ? own("steps") + ".cells_before + " : "", own("place"));
    if (!planned.reductions.empty()) {
      parameters += fmt::format(", {}* {}", own("Totals"), own("totals"));
      body +=
          fmt::format("auto& [{}] = *{};\n", names_of(planned, &schedule::Reduction::total), own("totals"));
    }
    for (const schedule::Reduction& reduction : planned.reductions) given.insert(reduction.total);
    if (!planned.runs.streams.empty()) parameters += ", " + declared_as(planned.runs.is_loaded) + " = false";
    for (const schedule::VectorLoads::Stream& stream : planned.runs.streams)
      parameters += ", " + declared_as(stream.loaded) + " = 0";
    for (const OrderedFold& fold : planned.ordered) {
      for (const ir::VariableId term : fold.terms) body += declared_as(*given.insert(term).first) + ";\n";
    }
    is_in_cell_ = true;
    body += separate_block(nest.body, given);
    is_in_cell_ = false;
    return lambda(own("run_cell"), parameters, body + log_terms(planned));
  }

  // How many cells fill the log. Each fold has its own part of it.
  static pc::u64 cells_of_batch(const Nest& planned) {
    pc::u64 terms = 0;
    for (const OrderedFold& fold : planned.ordered) terms += fold.terms.size();
    return std::bit_floor(pc::ordered::terms_of_log / terms);
  }

  std::string log_terms(const Nest& planned) {
    std::string text;
    pc::u64 start = 0;
    for (const OrderedFold& fold : planned.ordered) {
      for (std::size_t slot = 0; slot < fold.terms.size(); ++slot) {
        text += fmt::format("{}[{} % {} * {} + {}] = {};\n", own("term_log"), own("place"),
                            cells_of_batch(planned), fold.terms.size(), start + slot,
                            spelling().name(fold.terms[slot]));
      }
      start += cells_of_batch(planned) * fold.terms.size();
    }
    return text;
  }

  // `cells` runs a thread's cells up to the end of its walk.
  std::string walk_in_batches(const Nest& planned, const std::string& cells) {
    std::string batch = fmt::format(
        "{0}.end = min({1}, {2} + {3});\n{4}if (!{5}.meet({6})) return void({6} = true);\n", own("walk"),
        own("cells"), own("batch"), cells_of_batch(planned), cells, own("steps"), own("halted"));
    pc::u64 start = 0;
    for (const auto& [operation, terms, total] : planned.ordered) {
      batch += fmt::format(
          "{0} = pc::ordered::fold_log<pc::ordered::Operation::{1}>({2}, {3}, {4}, ({5}.end - {6}) * {7}, "
          "{0});\n",
          spelling().name(total), operation == pc::ordered::Operation::Sum ? "Sum" : "Product", own("steps"),
          own("term_log"), start, own("walk"), own("batch"), terms.size());
      start += cells_of_batch(planned) * terms.size();
    }
    return fmt::format("for (pc::u64 {0} = 0; {0} < {1}; {0} += {2}) {{\n{3}}}\n", own("batch"), own("cells"),
                       cells_of_batch(planned), indented(batch));
  }

  std::string names_of(const Nest& planned, ir::VariableId schedule::Reduction::*variable) {
    std::vector<std::string> names;
    names.reserve(planned.reductions.size());
    for (const schedule::Reduction& reduction : planned.reductions)
      names.push_back(spelling().name(reduction.*variable));
    return joined(names, ", ");
  }

  // A loop over the run. `more` goes after the arguments that every cell has.
  std::string each_of_run(const Nest& planned, const std::string& condition, const std::string& more) {
    std::string arguments = fmt::format("{} + {}", own("place"), own("at"));
    if (!planned.reductions.empty())
      arguments += ", " + own("totals") + (planned.follows_tree ? " + " + own("at") : "");
    return fmt::format("#pragma unroll{0}\nfor (int {1} = 0; {1} < {2}; ++{1}) {{\n  {3}{4}({5}{6});\n}}\n",
                       more.empty() && !planned.follows_tree ? " 1" : "", own("at"), planned.runs.cells,
                       condition, own("run_cell"), arguments, more);
  }

  // A run loads together if it is within one row, and its streams exist and are aligned.
  std::string walk_in_runs(const ir::Parallel& nest, const Nest& planned) {
    const schedule::VectorLoads& runs = planned.runs;
    std::string test = fmt::format("{} <= {} - {}", spelling().name(nest.axes.back().counter),
                                   spelling().expr(*nest.axes.back().extent), runs.cells);
    std::string members;
    std::vector<std::string> loads;
    std::string values = ", true";
    for (const auto& [array, index, loaded] : runs.streams) {
      const ir::ArrayType& row = array->array_type();
      const std::string start =
          fmt::format("<{}>({}, {})", runs.cells, spelling().expr(*array), spelling().expr(*index));
      test += fmt::format(" && {} && pc::starts_run{}",
                          spelling().expr(*schedule::element_exists(kernel(), array, index)), start);
      members += fmt::format("pc::Run<pc::Plain<{}>, {}> {}; ", spelling().element_type(row.origins[0]),
                             runs.cells, spelling().name(loaded));
      loads.push_back("pc::load_run" + start);
      values += ", " + spelling().loaded(fmt::format("{}.{}.elements[{}]", own("loaded"),
                                                     spelling().name(loaded), own("at")),
                                         row.storage);
    }
    // Without bins, atomic updates take longer than any load.
    std::string known;
    for (const schedule::Histogram& histogram : plan_.histograms) {
      test += fmt::format(" && {}.exist()", bins_name(histogram));
      known += fmt::format("__builtin_assume({}.exist());\n", bins_name(histogram));
    }
    const std::string place = "pc::u64 " + own("place");
    const std::string exists = fmt::format("if ({} + {} < {}) ", own("place"), own("at"), own("cells"));
    return fmt::format("struct {} {{ {}}};\n", own("Loaded"), members) +
           lambda(own("can_load"), place, counters(nest) + "return " + test + ";\n") +
           lambda(own("load"), place,
                  fmt::format("{}return {}{{{}}};\n", counters(nest), own("Loaded"), joined(loads, ", "))) +
           lambda(own("run_loaded"), fmt::format("{}, const {}& {}", place, own("Loaded"), own("loaded")),
                  known + each_of_run(planned, "", values)) +
           lambda(own("run_alone"), place, each_of_run(planned, exists, "")) +
           fmt::format("pc::walk_runs<{}>({}, {}, {}, {}, {}, {});\n", runs.batch, own("walk"), own("halted"),
                       own("can_load"), own("load"), own("run_loaded"), own("run_alone"));
  }

  std::string walk_singly(const ir::Parallel& nest, const Nest& planned) {
    const std::string totals = planned.reductions.empty() ? "" : ", " + own("totals");
    if (walks_rows(nest, planned)) {
      return fmt::format(
          "pc::walk_rows({0}, {1}, {2}, {3}, {4}, [&](pc::u64 {5}) PC_INLINE {{ {6}({5}{7}); }});\n",
          own("walk"), own("halted"), spelling().expr(*nest.axes.back().extent), own("row"), own("column"),
          own("place"), own("run_cell"), totals);
    }
    return fmt::format("for (; {0}.first < {0}.end && !{1}; {0}.first += {0}.stride) {2}({0}.first{3});\n",
                       own("walk"), own("halted"), own("run_cell"), totals);
  }

  std::string walk_lambda(const ir::Parallel& nest, const Nest& planned) {
    const bool has_totals = !planned.reductions.empty();
    std::string body = planned.runs.cells > 1 ? walk_in_runs(nest, planned) : walk_singly(nest, planned);
    if (!planned.ordered.empty()) body = walk_in_batches(planned, body);
    // The nests of a time loop are never vast.
    if (is_stoppable() && !plan_.is_time_loop) {
      body = lambda(own("run_stretch"), "pc::Walk " + own("walk"), body) +
             fmt::format("pc::walk_until_stopped({}, {}, {}, {});\n", own("walk"), own("halted"),
                         fault_name(), own("run_stretch"));
    }
    const std::string totals = has_totals ? fmt::format(", {}* {}", own("Totals"), own("totals")) : "";
    return lambda(own("run_cells"), "pc::Walk " + own("walk") + totals, body);
  }

  std::string declare_reduction(const Nest& planned) {
    std::string members;
    std::vector<std::string> folded;
    for (const auto& [fold, part, total] : planned.reductions) {
      members += declared_as(total) + "; ";
      folded.push_back(spelling().expr(*fold(ir::read(kernel(), total), ir::read(kernel(), part))));
    }
    const std::string totals = names_of(planned, &schedule::Reduction::total);
    const std::string fold = fmt::format(
        "const auto [{}] = {};\nconst auto [{}] = {};\nreturn {}{{{}}};\n", totals, own("earlier"),
        names_of(planned, &schedule::Reduction::part), own("later"), own("Totals"), joined(folded, ", "));
    // One block may publish its next partial totals while another still reads these.
    const std::string skipped = plan_.is_time_loop
                                    ? fmt::format("{}.meetings % 2 * pc::most_partial_totals * {}",
                                                  own("steps"), plan_.most_reductions)
                                    : "0";
    return fmt::format("struct {} {{ {}}};\n", own("Totals"), members) +
           lambda(own("fold"), fmt::format("{0} {1}, {0} {2}", own("Totals"), own("earlier"), own("later")),
                  fold) +
           fmt::format("pc::Reduction<{0}, {1}, decltype({2})> {3}({{{4}}}, {2}, {5}, {6});\n", plan_.threads,
                       own("Totals"), own("fold"), own("reduction"), totals, own("board"), skipped);
  }

  std::string sweep(const Nest& planned) {
    std::string text = planned.reductions.empty()
                           ? fmt::format("{}(pc::share_of<{}, {}>({}));\n", own("run_cells"), plan_.threads,
                                         planned.runs.cells, own("cells"))
                           : fmt::format("{}.{}<{}>({}, {});\n", own("reduction"),
                                         planned.follows_tree ? "sweep_by_tree" : "sweep", planned.runs.cells,
                                         own("cells"), own("run_cells"));
    for (const schedule::Histogram& histogram : plan_.histograms) {
      text += fmt::format("{}.empty_into<{}>({});\n", bins_name(histogram),
                          spelling().type(kernel()[histogram.amount].type), flush_name(histogram));
    }
    return text;
  }

  std::string meeting(const std::set<ir::VariableId>& nests, const ir::Parallel& nest) {
    if (!nests.contains(nest.axes[0].counter)) return "";
    return fmt::format("if (!{}.meet({})) return;\n", own("steps"), own("halted"));
  }

  // With steps every thread learns the totals. In a grid only one goes on, to finalise them.
  std::string gather(const ir::Parallel& nest, const Nest& planned) {
    std::string text =
        plan_.is_time_loop ? fmt::format("{}.cells_before += {};\n", own("steps"), own("cells")) : "";
    text += meeting(plan_.barriers.after, nest);
    if (planned.reductions.empty()) return text;
    if (!plan_.is_time_loop) text += fmt::format("if (!pc::is_last_block({})) return;\n", own("board"));
    text += fmt::format("const {} {} = {}.total();\n", own("Totals"), own("totals"), own("reduction"));
    for (const schedule::Reduction& reduction : planned.reductions) {
      text += fmt::format("{0} = {1}.{0};\n", spelling().name(reduction.total), own("totals"));
    }
    return plan_.is_time_loop ? text : text + "if (threadIdx.x != 0) return;\n";
  }

  std::string parallel(const ir::Parallel& nest) override {
    const auto found = plan_.nests.find(nest.axes[0].counter);
    const Nest planned = found == plan_.nests.end() ? Nest{} : found->second;
    std::vector<std::string> lengths;
    lengths.reserve(nest.axes.size());
    for (const ir::Parallel::Axis& axis : nest.axes)
      lengths.push_back("pc::cells_along(" + spelling().expr(*axis.extent) + ")");
    std::string text = meeting(plan_.barriers.before, nest);
    text += fmt::format("const pc::u64 {} = {};\n", own("cells"), joined(lengths, " * "));
    if (!planned.reductions.empty()) text += declare_reduction(planned);
    if (walks_rows(nest, planned)) {
      text += fmt::format("pc::u64 {} = 0;\n{} {} = 0;\n", own("row"),
                          spelling().type(nest.axes.back().counter), own("column"));
    }
    text += cell_lambda(nest, planned);
    text += walk_lambda(nest, planned);
    return "{\n" + indented(text + sweep(planned) + gather(nest, planned)) + "}\n";
  }

  const schedule::CollectivePlan& plan_;
  std::map<std::string, std::string> own_names_;
  bool is_in_cell_ = false;
};

std::string prelude_for(const schedule::CollectivePlan& plan) {
  return fmt::format("{}{}", collective_prelude, plan.has_log ? ordered_prelude : "");
}

}  // namespace

Emitted emit_collective(const schedule::CollectivePlan& plan, bool stoppable, bool in_slices) {
  schedule::CollectivePlan paced = plan;
  if (stoppable) schedule::pace_loops(paced.kernel);
  Emitted emitted = CollectivePrinter(paced, stoppable).print_function("_kernel", in_slices);
  emitted.text = fmt::format("{}\n{}", prelude_for(plan), emitted.text);
  return with_cuda_prelude(std::move(emitted), plan.kernel);
}

Emitted print_collective(const schedule::CollectivePlan& plan, std::string_view suffix) {
  return CollectivePrinter(plan, false).print_function(suffix);
}

std::string list_collective(const schedule::CollectivePlan& plan) {
  return fmt::format(
      "\n// What runs: {}.\n// Launch up to pc::most_partial_totals blocks of {} threads{}.\n"
      "// `board` in the fault record points to {} bytes of zeros.\n{}",
      describe_plan(plan), plan.threads, plan.is_time_loop ? ", as a cooperative launch" : "",
      plan.bytes_of_board(), print_collective(plan, "_collective_kernel").text);
}

}  // namespace percuda::emit
