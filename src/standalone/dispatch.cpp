#include "src/standalone/dispatch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "src/emit/collective_printer.hpp"
#include "src/emit/cuda.hpp"
#include "src/emit/cuda_printer.hpp"
#include "src/schedule/inspect.hpp"
#include "src/standalone/guards.hpp"
#include "src/standalone/spelling.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

class DispatchPrinter {
 public:
  DispatchPrinter(const Repertoire& repertoire, Operands operands, const LoopContext* loop)
      : repertoire_(repertoire), operands_(std::move(operands)), loop_(loop) {}

  Dispatch print() && {
    const std::string inspection = repertoire_.inspection ? inspect(*repertoire_.inspection) : "";
    const std::vector<std::string> in_range = guards_.in_range(repertoire_.margins);
    std::string choice = choose_among(repertoire_.in_range, "");
    if (!in_range.empty()) {
      choice = fmt::format("if ({}) {{\n// No index can be out of range.\n{}}} else {{\n{}}}\n",
                           joined(in_range, " && "), choice, choose_among(repertoire_.checked, "_checked"));
    }
    return {std::move(kernels_), inspection + messages_ + guards_.declarations() + choice,
            !messages_.empty()};
  }

 private:
  // The inspector has the kernel's arrays and inputs, and then its own.
  std::string inspect(const Inspection& inspection) {
    const ir::Inspector& inspector = inspection.inspector;
    const std::string key = key_of(inspector);
    const std::size_t races = operands_.arrays.size();
    std::string text;
    for (const auto& [marks, of] : inspector.shadows)
      text += declare_zeros(inspector.kernel, marks, operands_.names.claim("marks"), operands_[of].size());
    const std::string findings = operands_.names.claim("findings");
    text += declare_zeros(inspector.kernel, inspector.findings, findings, std::to_string(races + 1));

    const emit::Emitted emitted = emit::print_cells(inspector.kernel, false, "_kernel");
    add_kernel(emitted,
               "In a first run each cell marks the elements that it uses, and in a second it looks for "
               "others' marks");
    const std::string& run = operands_.inputs.emplace_back(operands_.names.claim("run"));
    text += fmt::format("for (int {0} = 0; {0} < 2; ++{0}) {{\n{1}}}\n", run,
                        launch_in_parts(emitted, fmt::format("cover_cells({}, 256, 256", operands_.grid)));
    const auto rule_out = [&](std::size_t finding, const std::string& message) {
      text += fmt::format("if (!{}.require({}.peek<int>({{{}}}) == 0, {})) return;\n", call_, findings,
                          finding, emit::as_string_literal(place_of(inspector.kernel.span) + message));
    };
    rule_out(races, "race: one cell writes an element that another uses; `percudac run` says which");
    for (const ir::ArrayId array : inspection.kept_apart) {
      rule_out(ir::index_of(array),
               fmt::format("cells add fractions to the same element of {}, and only --fast lets "
                           "them come in any order",
                           inspector.kernel[array].name));
    }
    if (inspector.reads_elements) return fmt::format("{{\n// The cells might race.\n{}}}\n\n", text);
    return fmt::format(
        "// The cells might race, which only these numbers decide.\nthread_local pc::Verdicts {0};\n"
        "if (!{0}.is_safe({1})) {{\n{2}{0}.note_as_safe();\n}}\n\n",
        operands_.names.claim("verdicts"), key, text);
  }

  std::string key_of(const ir::Inspector& inspector) const {
    std::set<std::string> numbers;
    for (const Operands::Array& array : operands_.arrays)
      numbers.insert(array.extents.begin(), array.extents.end());
    for (const std::size_t input : inspector.inputs_read) numbers.insert(operands_.inputs[input]);
    return joined({numbers.begin(), numbers.end()}, ", ");
  }

  std::string declare_zeros(const ir::Kernel& kernel, ir::ArrayId array, const std::string& name,
                            const std::string& size) {
    const std::string elements = operands_.names.claim(name + "_data");
    operands_.arrays.resize(kernel.arrays.size());
    operands_.arrays[ir::index_of(array)] = {elements, {size}};
    return fmt::format(
        "pc::Buffer {0}({1}, \"an inspector's array\", sizeof({2}), {{{3}}});\n"
        "const auto {4} = {0}.to_write<{2}>();\n",
        name, call_, element_type(kernel[array].storage), size, elements);
  }

  std::string choose_among(const Versions& versions, std::string_view family) {
    if (versions.size() == 1) return launch(versions.front(), family);
    std::string text;
    for (const Version& version : versions) {
      if (&version != &versions.back())
        text += fmt::format("if ({}) ", joined(guards_.suits(version), " && "));
      text +=
          fmt::format("{{\n{}}}{}", launch(version, family), &version == &versions.back() ? "\n" : " else ");
    }
    return text;
  }

  std::string launch(const Version& version, std::string_view family) {
    return match(
        version.form,
        [&](const schedule::CollectivePlan& plan) {
          return plan.is_time_loop ? launch_together(plan, family) : launch_gathering(plan, family);
        },
        [&](const DirectSum& sum) { return launch_sum(sum); },
        [&](const schedule::Scheduled& scheduled) {
          const bool is_plain = scheduled.schedule.kind == schedule::Schedule::Kind::Cells;
          return is_plain ? launch_cells(scheduled, family) : launch_blocks(scheduled, family);
        });
  }

  // Versions that differ only in their launch share a function.
  void add_kernel(const emit::Emitted& emitted, const std::string& comment) {
    if (printed_.insert(emitted.entry).second) kernels_ += fmt::format("\n// {}.\n{}", comment, emitted.text);
  }

  // The table of the kernel's messages, or null.
  std::string messages_of(const emit::Emitted& emitted) {
    std::string table;
    for (const emit::FaultSite& site : emitted.sites) table += message_of(site) + ",\n";
    if (table.empty()) return "nullptr";
    std::string& name = tables_[table];
    if (name.empty()) {
      name = operands_.names.claim("messages");
      messages_ += fmt::format("static const char* const {}[] = {{\n{}}};\n", name, table);
    }
    return name;
  }

  // With `parallel => 0`, one thread runs all the cells.
  std::string grid_of(const emit::Emitted& emitted) const {
    return emitted.axes == 0 ? "{}" : operands_.grid;
  }

  // An error in a loop names no cell.
  std::string declare_fault(const emit::Emitted& emitted) {
    const std::vector<int>& block = repertoire_.plan.kernel.block;
    const bool may_bail_out = std::ranges::any_of(emitted.sites, [](const emit::FaultSite& site) {
      return site.fault->code == Code::BailOut || site.fault->code == Code::Internal;
    });
    const std::string backups = !loop_ || emitted.sites.empty() ? ""
                                : may_bail_out                  ? loop_->before_bail_out
                                                                : loop_->before_failure;
    return fmt::format("{}pc::Fault* const {} = {}.fault_record({}, {}{});\n", backups, fault_, call_,
                       messages_of(emitted), loop_ ? "{}" : grid_of(emitted),
                       block.empty() ? "" : ", {" + listed(block) + "}");
  }

  std::string arguments_for(const emit::Emitted& emitted, bool has_fault) const {
    std::vector<std::string> arguments;
    for (const auto& [meaning, type, index, axis] : emitted.parameters) {
      using enum emit::Parameter::Meaning;
      const auto array = static_cast<ir::ArrayId>(index);
      switch (meaning) {
        case Elements: arguments.push_back(operands_[array].elements); break;
        case Extent: arguments.push_back(operands_[array].extents[axis]); break;
        case Input: arguments.push_back(operands_.inputs[index]); break;
        case FirstOfAxis: arguments.push_back(fmt::format("{}.first[{}]", part_, axis)); break;
        default: arguments.push_back(has_fault ? fault_ : "nullptr");
      }
    }
    return joined(arguments, ", ");
  }

  std::string kernel_call(const emit::Emitted& emitted, const std::string& shape, bool has_fault) const {
    return fmt::format("::{}<<<{}, {}.stream>>>({});\n", emitted.entry, shape, call_,
                       arguments_for(emitted, has_fault));
  }

  // `covering` is the start of a call of one of pc::Call's `cover_` functions.
  std::string launch_in_parts(const emit::Emitted& emitted, const std::string& covering,
                              const std::string& shared_bytes = "0") {
    const bool has_fault = !emitted.sites.empty();
    return fmt::format(
        "{}{}.{}, [&](const pc::Part& {}) {{\n{}}});\n", has_fault ? declare_fault(emitted) : "", call_,
        covering, part_,
        kernel_call(emitted, fmt::format("{0}.blocks, {0}.threads, {1}", part_, shared_bytes), has_fault));
  }

  std::string blocks_covering(const std::vector<std::int64_t>& cells_of_block,
                              std::optional<std::size_t> skewed_axis = {}, int overhang = 0) const {
    std::vector<std::string> blocks;
    for (std::size_t axis = 0; axis < cells_of_block.size(); ++axis) {
      std::string cells = fmt::format("{}[{}]", operands_.grid, axis);
      if (axis == skewed_axis && overhang > 0) cells += fmt::format(" + {}", overhang);
      blocks.push_back(cells_of_block[axis] == 1
                           ? cells
                           : fmt::format("pc::parts_in({}, {})", cells, cells_of_block[axis]));
    }
    return "{" + joined(blocks, ", ") + "}";
  }

  std::string launch_cells(const schedule::Scheduled& scheduled, std::string_view family) {
    constexpr int threads_that_always_fit = 256;
    const emit::Emitted emitted = emit::print_scheduled(scheduled, false, fmt::format("{}_kernel", family));
    add_kernel(emitted, family.empty() ? "One thread for each cell"
                                       : "For a call whose indices the launcher cannot prove to be in range");
    if (const std::vector<int>& block = scheduled.kernel.block; !block.empty()) {
      return launch_in_parts(
          emitted, fmt::format("cover_blocks({}, dim3({})", blocks_covering({block.begin(), block.end()}),
                               listed(std::vector(block.rbegin(), block.rend()))));
    }
    const schedule::Schedule& schedule = scheduled.schedule;
    std::string threads = std::to_string(schedule.threads());
    if (schedule.threads() > threads_that_always_fit) {
      threads = fmt::format("{}.threads_allowed(::{}, {})", call_, emitted.entry, threads);
    }
    const std::string covering =
        fmt::format("cover_cells({}, {}, {}", grid_of(emitted), schedule.across, threads);
    if (schedule.resident_warps == 0) return launch_in_parts(emitted, covering);
    return fmt::format(
        "// Slow blocks spread more evenly if few run at once.\n"
        "const unsigned {} = pc::bytes_to_limit_residence({}, {}, "
        "{}.device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor));\n{}",
        shared_bytes_, schedule.resident_warps, schedule.threads(), call_,
        launch_in_parts(emitted, covering, shared_bytes_));
  }

  std::string launch_blocks(const schedule::Scheduled& scheduled, std::string_view family) {
    const int number = ++schedules_[std::string(family)];
    const emit::Emitted emitted = emit::print_scheduled(
        scheduled, false,
        fmt::format("{}_scheduled{}_kernel", family, number == 1 ? "" : std::to_string(number)));
    add_kernel(emitted, "The schedule: " + describe(scheduled.schedule));
    const auto* patches = std::get_if<schedule::PatchPlan>(&scheduled.plan);
    const std::string blocks = blocks_covering(
        scheduled.cells_of_block(), patches ? patches->column.axis : std::nullopt, scheduled.overhang());
    return launch_in_parts(emitted, fmt::format("cover_blocks({}, {}", blocks, scheduled.schedule.threads()));
  }

  std::string launch_sum(const DirectSum& sum) {
    const auto address = [&](const schedule::Place& place) {
      const std::string& first = operands_[place.array].elements;
      return place.offset == schedule::Polynomial()
                 ? first
                 : fmt::format("{} + pc::i64({})", first, guards_.spelt(place.offset, sum.kernel));
    };
    return fmt::format("pc::add_in_order<{}>({}, {}, {}.count(), {});\n",
                       element_type(sum.is_single ? Storage::F32 : sum.kernel[sum.total.array].storage),
                       call_, address(sum.first_term), operands_.grid, address(sum.total));
  }

  // A time loop, or a grid that runs as one step of one.
  std::string launch_together(const schedule::CollectivePlan& plan, std::string_view family) {
    const bool is_grid = schedule::is_grid(repertoire_.plan.kernel);
    emit::Emitted emitted =
        emit::print_collective(plan, fmt::format("{}_{}_kernel", family, is_grid ? "ordered" : "steps"));
    add_kernel(emitted, is_grid ? "The cells log their terms, and all blocks then fold them in perl's order"
                                : "The schedule: " + describe_plan(plan));
    if (is_grid) emitted.axes = static_cast<int>(schedule::grid_of(repertoire_.plan.kernel).axes.size());
    const std::string blocks =
        is_grid ? fmt::format("pc::parts_in({}.count(), {})", operands_.grid, plan.threads)
        : plan.has_long_cells
            ? "INT32_MAX"
            : fmt::format("pc::blocks_for_steps({}, {}, {}.device_attribute(cudaDevAttrMultiProcessorCount))",
                          loop_->largest_size, plan.threads, call_);
    return declare_fault(emitted) + fmt::format("{}.launch_together(::{}, {}, {}, {});\n", call_,
                                                emitted.entry, blocks, plan.threads,
                                                arguments_for(emitted, true));
  }

  std::string launch_gathering(const schedule::CollectivePlan& plan, std::string_view family) {
    const emit::Emitted emitted = emit::print_collective(plan, fmt::format("{}_collective_kernel", family));
    add_kernel(emitted, "The schedule: " + describe_plan(plan));
    const pc::Gathering gathering = gathering_of(plan);
    std::string text = declare_fault(emitted);
    text += fmt::format(
        "const pc::Gathering {}{{/*span=*/{}, /*follows_tree=*/{}, /*has_long_cells=*/{}, /*has_totals=*/{}, "
        "/*histograms=*/{}}};\n",
        gathering_, gathering.span, gathering.follows_tree, gathering.has_long_cells, gathering.has_totals,
        gathering.histograms);
    std::vector<std::string> wishes;
    wishes.reserve(plan.histograms.size());
    for (const schedule::Histogram& histogram : plan.histograms) {
      wishes.push_back(fmt::format("{}.bytes_for_bins({}.count(), {}, {})", gathering_, operands_.grid,
                                   operands_[histogram.array].size(), histogram.bytes_of_bin()));
    }
    const std::string shared_bytes = wishes.empty() ? "0" : shared_bytes_;
    if (!wishes.empty()) {
      text += fmt::format("const unsigned {} = {};\n", shared_bytes,
                          wishes.size() == 1 ? wishes.front() : "std::max({" + joined(wishes, ", ") + "})");
    }
    text += fmt::format(
        "const unsigned {0} = {1}.blocks_for({2}.count(), {3}, {4}.resident_blocks(::{5}, {6}, {3}));\n",
        blocks_, gathering_, operands_.grid, shared_bytes, call_, emitted.entry, plan.threads);
    return text +
           fmt::format(
               "if ({0}.error()) return;\n{1}{0}.has_launched();\n", call_,
               kernel_call(emitted, fmt::format("{}, {}, {}", blocks_, plan.threads, shared_bytes), true));
  }

  const Repertoire& repertoire_;
  Operands operands_;
  const LoopContext* loop_;
  const std::string& call_ = operands_.call;
  Guards guards_{repertoire_.plan, operands_};
  const std::string part_ = operands_.names.claim("part");
  const std::string fault_ = operands_.names.claim("fault");
  const std::string blocks_ = operands_.names.claim("blocks");
  const std::string gathering_ = operands_.names.claim("gathering");
  const std::string shared_bytes_ = operands_.names.claim("shared_bytes");
  std::set<std::string> printed_;              // The kernels' names.
  std::map<std::string, int> schedules_;       // How many each family has so far.
  std::map<std::string, std::string> tables_;  // The names of the tables of messages, by their text.
  std::string kernels_;
  std::string messages_;
};

}  // namespace

Dispatch print_dispatch(const Repertoire& repertoire, Operands operands, const LoopContext* loop) {
  return DispatchPrinter(repertoire, std::move(operands), loop).print();
}

}  // namespace percuda::standalone
