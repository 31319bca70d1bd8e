// Prints the body of a launcher: what the runner and the gpu engine do for a call, for one signature.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "src/emit/cuda_printer.hpp"
#include "src/ir/types.hpp"
#include "src/standalone/interface.hpp"
#include "src/standalone/launcher_prelude.hpp"
#include "src/standalone/standalone.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

std::string integer_literal(Int128 value) {
  if (value > INT64_MIN && value <= INT64_MAX) return std::to_string(static_cast<std::int64_t>(value));
  return fmt::format("(pc::i128({}) * (pc::i128(1) << 64) + {}ULL)", static_cast<std::int64_t>(value >> 64),
                     static_cast<std::uint64_t>(value));
}

std::string element_type(Storage storage) {
  const bool is_built_in = storage == Storage::F32 || storage == Storage::F64;
  return fmt::format("{}{}", is_built_in ? "" : "pc::", info(storage).c_type);
}

std::string sites_of(const emit::Emitted& emitted) {
  std::string text;
  for (const emit::FaultSite& site : emitted.sites) {
    const std::optional<Location> place = locate(site.fault->span);
    std::vector<std::string> pieces = site.fault->text;
    if (place) pieces.front().insert(0, fmt::format("{}:{}:{}: ", place->file, place->line, place->column));
    std::ranges::transform(pieces, pieces.begin(), emit::as_string_literal);
    std::vector<std::string> fractions;
    fractions.reserve(site.value_types.size());
    for (const ir::Primitive type : site.value_types)
      fractions.emplace_back(ir::is_fraction(type) ? "true" : "false");
    text += fmt::format("    pc::Site{{{{{}}}, {{{}}}}},\n", joined(pieces, ", "), joined(fractions, ", "));
  }
  return text.empty() ? "{}" : "{\n" + text + "  }";
}

class LauncherPrinter {
 public:
  LauncherPrinter(const Program& program, const Signature& signature, const ir::Plan& plan)
      : program_(program), signature_(signature), plan_(plan), interface_(program, signature, plan.kernel) {}

  std::string print() && {
    const std::size_t preconditions = plan_.preconditions.margins.size();
    const auto variant = [&](bool holds, std::string_view suffix) {
      return emit::print_cells(ir::make_variant(plan_, std::vector<bool>(preconditions, holds)), false,
                               suffix);
    };
    line("pc::Launcher {}({}, {});", launcher_, interface_.stream, signature_.sizes_are_small ? 30 : 62);
    take_arguments();
    line("const std::vector<pc::i64> {}{{{}}};", grid_, joined(grid_extents(), ", "));

    const emit::Emitted quick = variant(true, "_kernel");
    std::string kernels = quick.text;
    if (preconditions > 0) {
      const emit::Emitted checked = variant(false, "_checked_kernel");
      kernels += "\n// For a call whose indices the launcher cannot prove to be in range.\n" + checked.text;
      line("if (!({})) {{", test_of_preconditions());
      launch(checked);
      line("}}");
    }
    launch(quick);
    return fmt::format(
        "{}. It builds with `nvcc -std=c++17 -c`.\n// The kernel follows the prelude, and its launcher is at "
        "the end.\n{}\n{}\n"
        "#ifndef __CUDACC_RTC__\n\n#include <stdint.h>\n{}\n{}extern \"C\" {} {{\n{}}}\n\n#endif\n",
        banner, emit::cuda_prelude_for(plan_.kernel), kernels, launcher_prelude, interface_.comment,
        interface_.head, body_);
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    body_ += "  " + fmt::format(format, std::forward<Values>(values)...) + "\n";
  }

  std::string claim(std::string_view wanted) { return interface_.names.claim(wanted); }

  void take_arguments() {
    for (std::size_t position = 0; position < interface_.arguments.size(); ++position) {
      const Interface::Argument& argument = interface_.arguments[position];
      if (argument.elements) {
        on_device_[position] = claim(argument.name + "_on_device");
        line("[[maybe_unused]] const auto {} = {}.array<{}>({}, {}, {{{}}}, {});", on_device_[position],
             launcher_, element_type(*argument.elements), emit::as_string_literal(argument.perl_name),
             argument.name, joined(argument.extents, ", "), argument.written);
      } else if (signature_.arguments[position] == ArgumentType{ScalarArgument::Small}) {
        line("{}.require(std::fabs(double({})) < 0x1p30, {});", launcher_, argument.name,
             emit::as_string_literal(argument.perl_name +
                                     " must be below 2**30, as the kernel was not compiled for type 'q'"));
      }
    }
  }

  std::vector<std::string> grid_extents() const {
    std::vector<std::string> extents;
    for (const SizeItem& item : program_.size()) {
      const auto* position = std::get_if<std::size_t>(&item);
      const Interface::Argument* argument = position ? &interface_.arguments.at(*position) : nullptr;
      if (!argument) {
        extents.push_back(std::to_string(std::get<std::int64_t>(item)));
      } else if (argument->elements) {
        extents = argument->extents;
      } else {
        extents.push_back(fmt::format("{}.extent({}, {})", launcher_,
                                      emit::as_string_literal(argument->perl_name), argument->name));
      }
    }
    extents.resize(signature_.grid_rank);
    return extents;
  }

  std::string input(std::size_t index) const {
    const ir::Input& given = plan_.kernel.inputs[index];
    if (given.from == ir::Input::From::Seed) return interface_.seed;
    if (given.from == ir::Input::From::GridExtent) return fmt::format("{}[{}]", grid_, given.position);
    // A last `N` that the call leaves out is the grid's first extent.
    return given.position < interface_.arguments.size() ? interface_.arguments[given.position].name
                                                        : grid_ + "[0]";
  }

  std::string extent(std::size_t array, std::size_t axis) const {
    return interface_.arguments[plan_.kernel.arrays[array].argument].extents[axis];
  }

  // Declares the terms that it needs, each once.
  std::string bound(ir::Bound value) {
    if (value.is_constant()) return fmt::format("pc::i128({})", integer_literal(value.offset));
    if (!terms_.contains(value.term)) terms_[value.term] = term(plan_.preconditions.table.term(value));
    if (value.offset == 0) return terms_[value.term];
    return fmt::format("({} {} {})", terms_[value.term], value.offset < 0 ? '-' : '+',
                       integer_literal(value.offset < 0 ? -value.offset : value.offset));
  }

  std::string term(const ir::BoundTable::Term& wanted) {
    using enum ir::BoundTable::Form;
    if (wanted.form == Symbol) {
      const auto& [array, position] = wanted.symbol;
      return fmt::format("pc::i128({})", array ? extent(ir::index_of(*array), position) : input(position));
    }
    static const std::map<ir::BoundTable::Form, std::string_view> spellings{
        {Add, "pc::clamped({} + {})"},
        {Subtract, "pc::clamped({} - {})"},
        {Multiply, "pc::clamped_product({}, {})"},
        {Divide, "{} / {}"},
        {Min, "std::min({}, {})"},
        {Max, "std::max({}, {})"},
        {Equal, "{} == {}"}};
    const std::string left = bound(wanted.left);
    const std::string right = bound(wanted.right);
    std::string name = claim("bound");
    line("const pc::i128 {} = {};", name, fmt::format(fmt::runtime(spellings.at(wanted.form)), left, right));
    return name;
  }

  std::string test_of_preconditions() {
    std::vector<std::string> tests;
    tests.reserve(plan_.preconditions.margins.size());
    for (const ir::Bound margin : plan_.preconditions.margins) tests.push_back(bound(margin) + " >= 0");
    return joined(tests, " && ");
  }

  std::string argument_for(const emit::Parameter& parameter) const {
    using enum emit::Parameter::Meaning;
    switch (parameter.meaning) {
      case Elements: return on_device_.at(plan_.kernel.arrays[parameter.index].argument);
      case Extent: return extent(parameter.index, parameter.axis);
      case Input: return input(parameter.index);
      case FirstOfAxis: return fmt::format("{}[{}]", first_, parameter.axis);
      default: return fault_;
    }
  }

  void launch(const emit::Emitted& emitted) {
    std::vector<std::string> block;
    block.reserve(plan_.kernel.block.size());
    for (const int side : plan_.kernel.block) block.push_back(std::to_string(side));
    std::vector<std::string> arguments;
    arguments.reserve(emitted.parameters.size());
    for (const emit::Parameter& parameter : emitted.parameters) arguments.push_back(argument_for(parameter));
    // With `parallel => 0`, one thread runs all the cells.
    line("{}.cover({}, {{{}}}, [&](dim3 {}, dim3 {}, [[maybe_unused]] const pc::i64* {}, pc::Fault* {}) {{",
         launcher_, emitted.axes == 0 ? "{}" : grid_, joined(block, ", "), blocks_, threads_, first_, fault_);
    line("  ::{}<<<{}, {}, 0, {}>>>({});", emitted.entry, blocks_, threads_, interface_.stream,
         joined(arguments, ", "));
    line("}});");
    line("return {}.finish({});", launcher_, sites_of(emitted));
  }

  const Program& program_;
  const Signature& signature_;
  const ir::Plan& plan_;
  Interface interface_;
  const std::string launcher_ = claim("launcher");
  const std::string grid_ = claim("grid");
  const std::string blocks_ = claim("blocks");
  const std::string threads_ = claim("threads");
  const std::string first_ = claim("first");
  const std::string fault_ = claim("fault");
  std::map<std::size_t, std::string> on_device_;  // By the array's place among the arguments.
  std::map<std::uint32_t, std::string> terms_;
  std::string body_;
};

}  // namespace

std::string source(const Program& program, const Signature& signature, const ir::Plan& plan) {
  return LauncherPrinter(program, signature, plan).print();
}

}  // namespace percuda::standalone
