#include "src/parallel/draft.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/make.hpp"

namespace percuda::parallel {

ir::ArrayId Draft::add_array(std::string name, Storage storage, int rank, Source source) {
  kernel.arrays.push_back({.name = std::move(name),
                           .role = ir::Array::Role::Argument,
                           .storage = storage,
                           .rank = rank,
                           .written = true,
                           .sharing = ir::Sharing::Disjoint});
  sources.push_back(std::move(source));
  return static_cast<ir::ArrayId>(kernel.arrays.size() - 1);
}

// A boxed item's axis is not sized: it has two elements.
ir::ArrayId Draft::add_private_array(std::string name, Storage storage, int rank, int sized_axes) {
  const ir::ArrayId array = add_array(std::move(name), storage, rank);
  kernel[array].role = ir::Array::Role::Local;
  kernel[array].shape.assign(rank, 2);
  for (int axis = 0; axis < sized_axes; ++axis)
    capacities[array].push_back(ir::add_variable(kernel, "capacity", ir::Primitive::I64));
  return array;
}

ir::ExprPtr Draft::add_operand(const ir::ExprPtr& host_value, std::string name, ir::Range range) {
  const ir::VariableId input = ir::add_variable(kernel, std::move(name), host_value->type);
  kernel.inputs.push_back({input, ir::Input::From::Argument, operands.size(), range});
  operands.push_back(host_value);
  return ir::read(kernel, input);
}

bool Draft::has_lengths_of_rows(ir::ArrayId array) const {
  return std::ranges::any_of(sources, [&](const Source& source) {
    return std::holds_alternative<ListOutput>(source) && std::get<ListOutput>(source).lengths == array;
  });
}

std::string Draft::name_of(ir::VariableId variable) const {
  return kernel[variable].name.empty() ? "a value" : kernel[variable].sigil + kernel[variable].name;
}

}  // namespace percuda::parallel
