#include "src/emit/cpu_printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "src/support/text.hpp"

namespace percuda::emit {

Emitted CpuPrinter::print() {
  const std::string body = fmt::format("pc::u32 {} = 0;\n", trips_name()) + function_body(kernel().body);
  add_pointer(Parameter::Meaning::Fault, "pc::Task*", fault_name());
  const std::string name = spelling().claim(kernel().name + "_box");
  result().text = function("static void " + name, body, copies_of_locals()) + entry(name);
  return std::move(result());
}

std::string CpuPrinter::entry(const std::string& function_name) {
  std::vector<std::string> arguments;
  for (const Declared& parameter : declared()) {
    const std::string word = fmt::format("task->words[{}]", arguments.size());
    const bool is_fraction = parameter.type == "float" || parameter.type == "double";
    arguments.push_back(
        fmt::format("({}) {}", parameter.type, is_fraction ? "pc::bit_cast<double>(" + word + ")" : word));
  }
  result().entry = spelling().claim(kernel().name + "_kernel");
  return fmt::format("\nextern \"C\" void {}(pc::Task* task) {{\n  {}(\n    {});\n}}\n", result().entry,
                     function_name, joined(arguments, ",\n    "));
}

std::string CpuPrinter::loop_along(const ir::Parallel& nest, int axis, const std::string& counter,
                                   const std::string& end, int step) {
  const ir::VariableId subscript = nest.axes[axis].counter;
  const auto type = std::get<ir::Primitive>(kernel()[subscript].type);
  const std::string first = spelling().claim(spelling().name(subscript) + "_first");
  add_parameter({Parameter::Meaning::FirstOfAxis, type, 0, axis}, first);
  add_parameter({Parameter::Meaning::EndOfAxis, type, 0, axis}, end);
  return fmt::format("for ({0} {1} = {2}; {1} < {3}; {1} += {4}) {{\n", spelling().type(type), counter,
                     start_along(axis, first, end), end, step);
}

std::string CpuPrinter::nested(const std::vector<std::string>& heads, std::string body) {
  for (const std::string& head : heads | std::views::reverse)
    body = fmt::format("{}{}}}\n", head, indented(body));
  return body;
}

std::string CpuPrinter::parallel(const ir::Parallel& nest) {
  result().axes = static_cast<int>(nest.axes.size());
  std::vector<std::string> counters;
  std::vector<std::string> ends;
  std::vector<std::string> loops;
  for (std::size_t axis = 0; axis < nest.axes.size(); ++axis) {
    const std::string& name = spelling().name(nest.axes[axis].counter);
    counters.push_back(axis == schedule_.lane_axis ? spelling().claim(name + "_base") : name);
    ends.push_back(spelling().claim(name + "_end"));
    const int step = axis == schedule_.lane_axis   ? ir::gang_size
                     : axis == schedule_.band_axis ? schedule_.jammed_rows
                                                   : 1;
    loops.push_back(loop_along(nest, static_cast<int>(axis), counters.back(), ends.back(), step));
  }
  if (schedule_.band_axis) std::swap(loops[*schedule_.band_axis], loops[schedule_.lane_axis.value()]);
  return nested(loops, innermost(nest, counters, ends));
}

std::string CpuPrinter::innermost(const ir::Parallel& nest, const std::vector<std::string>& counters,
                                  const std::vector<std::string>& /*ends*/) {
  const std::string cell = fmt::format("const pc::u64 {} = {};\n", cell_name(), cell_number(nest, counters));
  return cell + "[&]() __attribute__((always_inline)) {\n" + indented(function_body(nest.body)) + "}();\n";
}

std::string CpuPrinter::must_stop(const std::string& cell) const {
  return fmt::format("pc::should_stop({}, {}, {})", fault_name(), cell, trips_name());
}

std::string CpuPrinter::start_of_trip() { return fmt::format("if ({}) return;\n", must_stop(cell_name())); }

std::string CpuPrinter::update(const ir::Update& update) {
  const ir::ArrayType& array = update.array->array_type();
  const std::string element = spelling().claim("element");
  const std::string place =
      fmt::format("auto& {} = {};\n", element, spelling().element(*update.array, *update.index));
  if (std::ranges::none_of(array.origins, [&](ir::ArrayId origin) { return is_shared_[index_of(origin)]; })) {
    const std::string compute = update_from(update, element);
    return "{\n" +
           indented(fmt::format("{}{}{} = {};\n", place, compute, element,
                                spelling().stored(*update.value, array.storage))) +
           "}\n";
  }
  const std::string seen = spelling().claim("seen");
  std::string attempt = update_from(update, seen);
  attempt += fmt::format("if (pc::replace({}, {}, {})) break;\n", element, seen,
                         spelling().stored(*update.value, array.storage));
  return "{\n" +
         indented(fmt::format("{}for (auto {} = pc::peek({});;) {{\n{}}}\n", place, seen, element,
                              indented(attempt))) +
         "}\n";
}

}  // namespace percuda::emit
