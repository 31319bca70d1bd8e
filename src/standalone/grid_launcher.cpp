#include "src/standalone/grid_launcher.hpp"

#include <fmt/core.h>

#include <utility>

#include "src/standalone/dispatch.hpp"
#include "src/standalone/refusals.hpp"
#include "src/standalone/spelling.hpp"

namespace percuda::standalone {
namespace {

std::string take_arguments(const ir::Kernel& kernel, const Interface& interface, Operands& operands) {
  std::string text;
  operands.arrays.resize(kernel.arrays.size());
  for (std::size_t position = 0; position < interface.arguments.size(); ++position) {
    const Interface::Argument& argument = interface.arguments[position];
    text += interface.check_of_scalar(position);
    if (!argument.elements) continue;
    std::string elements;
    for (std::size_t at = 0; at < kernel.arrays.size(); ++at) {
      if (!kernel.arrays[at].comes_with_call() || kernel.arrays[at].argument != position) continue;
      if (elements.empty()) elements = operands.names.claim(argument.name + "_data");
      operands.arrays[at] = {elements, argument.extents};
    }
    if (!elements.empty()) text += fmt::format("const auto {} = ", elements);
    text += fmt::format("{}.on_device<{}>({});\n", interface.call, element_type(*argument.elements),
                        interface.lent(position));
  }
  return text;
}

std::vector<std::string> extents_of_grid(const Subject& subject, const Interface& interface) {
  std::vector<std::string> extents;
  for (const SizeItem& item : subject.program.size()) {
    const auto* position = std::get_if<std::size_t>(&item);
    const Interface::Argument* argument = position ? &interface.arguments.at(*position) : nullptr;
    if (!argument) {
      extents.push_back(std::to_string(std::get<std::int64_t>(item)));
    } else if (argument->elements) {
      extents = argument->extents;
    } else {
      extents.push_back(fmt::format("{}.size_from(\"\", {}, {})", interface.call,
                                    emit::as_string_literal(argument->perl_name), argument->name));
    }
  }
  extents.resize(subject.signature.grid_rank);
  return extents;
}

std::string value_of(const ir::Input& input, const Subject& subject, const Interface& interface,
                     const std::string& grid) {
  if (input.from == ir::Input::From::Seed) return interface.seed;
  const bool is_extent = input.from == ir::Input::From::GridExtent;
  if (!is_extent && input.position < interface.arguments.size())
    return interface.arguments[input.position].name;
  // A last `N` that the call leaves out is the grid's first extent.
  const std::size_t axis = is_extent ? input.position : 0;
  const auto* first = std::get_if<std::size_t>(&subject.program.size().front());
  if (first && interface.arguments[*first].elements) return interface.arguments[*first].extents[axis];
  return fmt::format("{}[{}]", grid, axis);
}

}  // namespace

Launcher launcher_of_grid(const Subject& subject, Interface& interface) {
  const std::variant<Repertoire, Obstacle> chosen = choose_versions(subject.kernel, subject.typical);
  if (const auto* obstacle = std::get_if<Obstacle>(&chosen))
    refuse(obstacle->span, obstacle->construct, obstacle->way_round);
  const auto& repertoire = std::get<Repertoire>(chosen);

  Operands operands{interface.names, interface.call, interface.names.claim("grid")};
  std::string start = take_arguments(subject.kernel, interface, operands);
  start += fmt::format("const pc::Grid {0}{{{1}}};\nif ({2}.error() || {0}.count() == 0) return;\n\n",
                       operands.grid, joined(extents_of_grid(subject, interface), ", "), interface.call);
  for (const ir::Input& input : subject.kernel.inputs)
    operands.inputs.push_back(value_of(input, subject, interface, operands.grid));
  Dispatch dispatch = print_dispatch(repertoire, std::move(operands));
  return {.kernels = std::move(dispatch.kernels),
          .start = start + dispatch.body,
          .bytes_of_board = repertoire.bytes_of_board(),
          .can_fail = dispatch.can_fail};
}

}  // namespace percuda::standalone
