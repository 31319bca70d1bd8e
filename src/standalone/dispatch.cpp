#include "src/standalone/dispatch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "src/emit/collective_printer.hpp"
#include "src/emit/cuda.hpp"
#include "src/ir/types.hpp"
#include "src/standalone/guards.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

std::string element_type(Storage storage) {
  const bool is_built_in = storage == Storage::F32 || storage == Storage::F64;
  return fmt::format("{}{}", is_built_in ? "" : "pc::", info(storage).c_type);
}

std::string with_percents_doubled(std::string_view text) {
  std::string doubled;
  for (const char byte : text) doubled.append(byte == '%' ? 2 : 1, byte);
  return doubled;
}

// As pc::Report has it.
std::string message_of(const emit::FaultSite& site) {
  const std::optional<Location> place = locate(site.fault->span);
  const std::string where = place ? fmt::format("{}:{}:{}: ", place->file, place->line, place->column) : "";
  std::string text = with_percents_doubled(where + site.fault->text[0]);
  for (std::size_t at = 0; at < site.value_types.size(); ++at) {
    text += (ir::is_fraction(site.value_types[at]) ? "%g" : "%d") +
            with_percents_doubled(site.fault->text[at + 1]);
  }
  return emit::as_string_literal(text);
}

template <class Numbers>
std::string listed(const Numbers& numbers) {
  std::vector<std::string> words;
  words.reserve(numbers.size());
  for (const auto number : numbers) words.push_back(std::to_string(number));
  return joined(words, ", ");
}

class DispatchPrinter {
 public:
  DispatchPrinter(const Subject& subject, Interface& interface, const std::string& call)
      : subject_(subject), interface_(interface), call_(call) {}

  Dispatch print(const Repertoire& repertoire) && {
    std::string body = take_arguments() + declare_grid();
    const std::vector<std::string> in_range = guards_.in_range(repertoire.margins);
    std::string choice = choose_among(repertoire.in_range, "");
    if (!in_range.empty()) {
      choice = fmt::format("if ({}) {{\n// No index can be out of range.\n{}}} else {{\n{}}}\n",
                           joined(in_range, " && "), choice, choose_among(repertoire.checked, "_checked"));
    }
    result_.body = body + "\n" + guards_.declarations() + choice;
    return std::move(result_);
  }

 private:
  std::string take_arguments() const {
    std::string text;
    for (std::size_t position = 0; position < interface_.arguments.size(); ++position) {
      const Interface::Argument& argument = interface_.arguments[position];
      if (argument.elements) {
        const bool is_used = std::ranges::any_of(subject_.plan.kernel.arrays, [&](const ir::Array& array) {
          return array.comes_with_call() && array.argument == position;
        });
        if (is_used) text += fmt::format("const auto {} = ", argument.on_device);
        text += fmt::format("{}.on_device<{}>({}, {}, {{{}}});\n", call_, element_type(*argument.elements),
                            emit::as_string_literal(argument.perl_name), argument.name,
                            joined(argument.extents, ", "));
      } else if (subject_.signature.arguments[position] == ArgumentType{ScalarArgument::Small}) {
        text += fmt::format(
            "{}.require(std::fabs({}) < 0x1p30, {});\n", call_, argument.name,
            emit::as_string_literal(argument.perl_name +
                                    " must be below 2**30, as the kernel was not compiled for type 'q'"));
      }
    }
    return text;
  }

  std::string declare_grid() const {
    std::vector<std::string> extents;
    for (const SizeItem& item : subject_.program.size()) {
      const auto* position = std::get_if<std::size_t>(&item);
      const Interface::Argument* argument = position ? &interface_.arguments.at(*position) : nullptr;
      if (!argument) {
        extents.push_back(std::to_string(std::get<std::int64_t>(item)));
      } else if (argument->elements) {
        extents = argument->extents;
      } else {
        extents.push_back(fmt::format("{}.size_from(\"\", {}, {})", call_,
                                      emit::as_string_literal(argument->perl_name), argument->name));
      }
    }
    extents.resize(subject_.signature.grid_rank);
    return fmt::format("const pc::Grid {0}{{{1}}};\nif ({2}.error() || {0}.count() == 0) return;\n",
                       interface_.grid, joined(extents, ", "), call_);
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
        version.form, [&](const schedule::CollectivePlan& plan) { return launch_gathering(plan, family); },
        [&](const schedule::Scheduled& scheduled) {
          const bool is_plain = scheduled.schedule.kind == schedule::Schedule::Kind::Cells;
          return is_plain ? launch_cells(scheduled, family) : launch_blocks(scheduled, family);
        });
  }

  // Versions that differ only in their launch share a function.
  void add_kernel(const emit::Emitted& emitted, const std::string& comment) {
    if (printed_.insert(emitted.entry).second)
      result_.kernels += fmt::format("\n// {}.\n{}", comment, emitted.text);
  }

  // The table of the kernel's messages, or null.
  std::string messages_of(const emit::Emitted& emitted) {
    std::string table;
    for (const emit::FaultSite& site : emitted.sites) table += message_of(site) + ",\n";
    if (table.empty()) return "nullptr";
    std::string& name = tables_[table];
    if (name.empty()) {
      name = interface_.names.claim("messages");
      result_.messages += fmt::format("const char* const {}[] = {{\n{}}};\n\n", name, table);
    }
    return name;
  }

  // With `parallel => 0`, one thread runs all the cells.
  std::string grid_of(const emit::Emitted& emitted) const {
    return emitted.axes == 0 ? "{}" : interface_.grid;
  }

  std::string declare_fault(const emit::Emitted& emitted) {
    const std::vector<int>& block = subject_.plan.kernel.block;
    return fmt::format("pc::Fault* const {} = {}.fault_record({}, {}{});\n", fault_, call_,
                       messages_of(emitted), grid_of(emitted),
                       block.empty() ? "" : ", {" + listed(block) + "}");
  }

  std::string kernel_call(const emit::Emitted& emitted, const std::string& shape, bool has_fault) const {
    std::vector<std::string> arguments;
    for (const auto& [meaning, type, index, axis] : emitted.parameters) {
      using enum emit::Parameter::Meaning;
      const auto array = static_cast<ir::ArrayId>(index);
      switch (meaning) {
        case Elements: arguments.push_back(interface_.elements(array)); break;
        case Extent: arguments.push_back(interface_.extent(array, axis)); break;
        case Input: arguments.push_back(interface_.input(index)); break;
        case FirstOfAxis: arguments.push_back(fmt::format("{}.first[{}]", part_, axis)); break;
        default: arguments.push_back(has_fault ? fault_ : "nullptr");
      }
    }
    return fmt::format("::{}<<<{}, {}.stream>>>({});\n", emitted.entry, shape, call_,
                       joined(arguments, ", "));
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
      std::string cells = fmt::format("{}[{}]", interface_.grid, axis);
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
      wishes.push_back(fmt::format("{}.bytes_for_bins({}.count(), {}, {})", gathering_, interface_.grid,
                                   interface_.size(histogram.array), histogram.bytes_of_bin()));
    }
    const std::string shared_bytes = wishes.empty() ? "0" : shared_bytes_;
    if (!wishes.empty()) {
      text += fmt::format("const unsigned {} = {};\n", shared_bytes,
                          wishes.size() == 1 ? wishes.front() : "std::max({" + joined(wishes, ", ") + "})");
    }
    text += fmt::format(
        "const unsigned {0} = {1}.blocks_for({2}.count(), {3}, {4}.resident_blocks(::{5}, {6}, {3}));\n",
        blocks_, gathering_, interface_.grid, shared_bytes, call_, emitted.entry, plan.threads);
    return text +
           fmt::format(
               "if ({0}.error()) return;\n{1}{0}.has_launched();\n", call_,
               kernel_call(emitted, fmt::format("{}, {}, {}", blocks_, plan.threads, shared_bytes), true));
  }

  const Subject& subject_;
  Interface& interface_;
  const std::string& call_;
  Guards guards_{subject_.plan, interface_};
  const std::string part_ = interface_.names.claim("part");
  const std::string fault_ = interface_.names.claim("fault");
  const std::string blocks_ = interface_.names.claim("blocks");
  const std::string gathering_ = interface_.names.claim("gathering");
  const std::string shared_bytes_ = interface_.names.claim("shared_bytes");
  std::set<std::string> printed_;              // The kernels' names.
  std::map<std::string, int> schedules_;       // How many each family has so far.
  std::map<std::string, std::string> tables_;  // The names of the tables of messages, by their text.
  Dispatch result_;
};

}  // namespace

Dispatch print_dispatch(const Subject& subject, const Repertoire& repertoire, Interface& interface,
                        const std::string& call) {
  return DispatchPrinter(subject, interface, call).print(repertoire);
}

}  // namespace percuda::standalone
