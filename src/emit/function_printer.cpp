#include "src/emit/function_printer.hpp"

#include <fmt/core.h>

#include "src/ir/block.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/support/text.hpp"

namespace percuda::emit {

FunctionPrinter::FunctionPrinter(const ir::Kernel& kernel, Processor processor)
    : CPrinter(kernel, processor) {
  for (const ir::Input& input : kernel.inputs) spelling().name(input.variable);
  for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
    if (kernel.arrays[at].comes_with_call()) add_array(static_cast<ir::ArrayId>(at));
  }
  for (std::size_t at = 0; at < kernel.inputs.size(); ++at) {
    const ir::VariableId variable = kernel.inputs[at].variable;
    const auto* primitive = std::get_if<ir::Primitive>(&kernel[variable].type);
    result_.parameters.push_back(
        {Parameter::Meaning::Input, primitive ? *primitive : ir::Primitive::U64, at});
    declared_.push_back({spelling().type(variable), spelling().name(variable)});
  }
  fault_ = spelling().claim("fault");
  cell_ = spelling().claim("cell");
  trips_ = spelling().claim("trips");
}

void FunctionPrinter::add_parameter(Parameter parameter, const std::string& name) {
  result_.parameters.push_back(parameter);
  declared_.push_back({spelling().type(parameter.type), name});
}

void FunctionPrinter::add_pointer(Parameter::Meaning meaning, std::string type, const std::string& name) {
  result_.parameters.push_back({meaning, ir::Primitive::U64});
  declared_.push_back({std::move(type), name});
}

void FunctionPrinter::add_array(ir::ArrayId array) {
  const std::string& name = spelling().name(array);
  const MemoryKind::Space space = spelling().space_of(array);
  std::string data = spelling().claim(name + (space == MemoryKind::Space::Constant ? "_offset" : "_data"));
  if (space == MemoryKind::Space::Global) {
    add_pointer(Parameter::Meaning::Elements, spelling().element_type(array) + "* __restrict__", data);
  } else if (space == MemoryKind::Space::Constant) {
    add_parameter({Parameter::Meaning::Elements, ir::Primitive::I32}, data);
    data = fmt::format("pc::constants_at<{}>({})", spelling().element_type(array), data);
  } else {
    add_parameter({Parameter::Meaning::Elements, ir::Primitive::U64}, data);
  }
  result_.parameters.back().index = index_of(array);
  std::vector<std::string> extents;
  for (int axis = 0; axis < kernel()[array].rank; ++axis) {
    extents.push_back(spelling().claim(fmt::format("{}_extent{}", name, axis)));
    add_parameter({Parameter::Meaning::Extent, ir::index_type(kernel()), index_of(array), axis},
                  extents.back());
  }
  views_ +=
      fmt::format("[[maybe_unused]] const {} {}{{{}, {{{}}}}};\n",
                  spelling().type(ir::whole_array(kernel(), array)->type), name, data, joined(extents, ", "));
}

void FunctionPrinter::let_other_threads_write() {
  for (std::size_t at = 0; at < declared_.size(); ++at) {
    const Parameter& parameter = result_.parameters[at];
    const auto array = static_cast<ir::ArrayId>(parameter.index);
    if (parameter.meaning == Parameter::Meaning::Elements && kernel()[array].written &&
        spelling().space_of(array) == MemoryKind::Space::Global) {
      declared_[at].type = spelling().element_type(array) + "*";
    }
  }
}

std::string FunctionPrinter::cell_number(const ir::Parallel& nest, const std::vector<std::string>& counters) {
  std::string cell = fmt::format("pc::u64({})", counters[0]);
  for (std::size_t axis = 1; axis < counters.size(); ++axis) {
    if (axis > 1) cell = fmt::format("({})", cell);
    cell = fmt::format("{} * {} + {}", cell, spelling().expr(*nest.axes[axis].extent), counters[axis]);
  }
  return cell;
}

std::string FunctionPrinter::first_thread_number(const ir::Parallel& nest,
                                                 const std::vector<std::string>& blocks) {
  std::string place = fmt::format("pc::u64({})", blocks[0]);
  for (std::size_t axis = 1; axis < blocks.size(); ++axis) {
    const int side = kernel().block[axis];
    place = fmt::format("({} * ((pc::u64({}) + {}) / {}) + {})", place,
                        spelling().expr(*nest.axes[axis].extent), side - 1, side, blocks[axis]);
  }
  return fmt::format("{} * {}", place, ir::threads_in(kernel().block) + 1);
}

std::string FunctionPrinter::report(const ir::Check& check, const std::string& cell,
                                    const std::vector<std::string>& values) {
  std::string text = fmt::format("pc::fail({}, {}, {}", fault_, cell, result_.sites.size());
  result_.sites.push_back({check.fault});
  for (std::size_t at = 0; at < values.size(); ++at) {
    text += ", " + values[at];
    const auto* type = std::get_if<ir::Primitive>(&check.values[at]->type);
    result_.sites.back().value_types.push_back(type ? *type : ir::Primitive::I128);
  }
  return text + ")";
}

std::string FunctionPrinter::failure(const ir::Check& check) {
  std::vector<std::string> values;
  values.reserve(check.values.size());
  for (const ir::ExprPtr& value : check.values) values.push_back(spelling().expr(*value));
  return fmt::format("return {};\n", report(check, cell_, values));
}

std::string FunctionPrinter::print_statement(const ir::Print& print) {
  result_.messages.push_back(print.message);
  return fmt::format("pc::print({}, {}, {}{}{});\n", fault_, cell_, result_.messages.size() - 1,
                     print.values.empty() ? "" : ", ", spelling().arguments(print.values));
}

std::string FunctionPrinter::update_from(const ir::Update& update, const std::string& old_element) {
  const std::string old = fmt::format("[[maybe_unused]] const {} {} = {};\n",
                                      spelling().type(kernel()[update.old].type), spelling().name(update.old),
                                      spelling().loaded(old_element, update.array->array_type().storage));
  return old + plain_block(update.body);
}

std::string FunctionPrinter::function(const std::string& head, const std::string& body, int lanes) {
  std::string parameters;
  for (std::size_t at = 0; at < declared_.size(); ++at) {
    const char* const gap = at == 0                                                        ? "\n    "
                            : result_.parameters[at].meaning == Parameter::Meaning::Extent ? ", "
                                                                                           : ",\n    ";
    parameters += fmt::format("{}{} {}", gap, declared_[at].type, declared_[at].name);
  }
  std::string setup = views_ + own_arrays(lanes);
  if (result_.axes == 0) setup += fmt::format("[[maybe_unused]] const pc::u64 {} = 0;\n", cell_);
  return fmt::format("{}({}) {{\n{}}}\n", head, parameters, indented(setup + body));
}

}  // namespace percuda::emit
