#include "src/schedule/places.hpp"

#include <algorithm>
#include <map>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {

Places::Places(const ir::Kernel& kernel) : kernel_(kernel), invariants_(grid_of(kernel).body) {
  const ir::Block& body = grid_of(kernel).body;
  std::map<ir::VariableId, int> assignments;
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    if (const auto* assign = stmt.as<ir::Assign>()) ++assignments[assign->variable];
  });
  kept_ = ir::Liveness(body).at_start_of(body);
  for (std::size_t at = 0; at < kernel.variables.size(); ++at) {
    const auto variable = static_cast<ir::VariableId>(at);
    if (!assignments.contains(variable)) atoms_.insert(variable);
  }
  kept_.insert(atoms_.begin(), atoms_.end());
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    const auto* assign = stmt.as<ir::Assign>();
    if (!assign || assignments[assign->variable] > 1 || kept_.contains(assign->variable) ||
        !ir::is_integer(assign->value->type))
      return;
    const ir::ExprPtr value = spelt_out(assign->value);
    if (value && polynomial_of(kernel, atoms_, *value)) return;
    atoms_.insert(assign->variable);
    kept_.insert(assign->variable);
  });
  for (const ir::Access& access : ir::accesses_in(body)) {
    if (const std::optional<Place> place = of(access)) all_.push_back(*place);
  }
}

std::optional<Place> Places::of(const ir::ExprPtr& array, const ir::ExprPtr& index) const {
  const ir::ExprPtr row = spelt_out(array);
  const ir::ExprPtr subscript = spelt_out(index);
  return row && subscript ? place_of(kernel_, atoms_, *row, *subscript) : std::nullopt;
}

bool Places::leads(const Place& place) const {
  const auto is_counted = [&](Atom atom) {
    return !atom.array && std::ranges::count(kernel_.inputs, static_cast<ir::VariableId>(atom.position),
                                             &ir::Input::variable) == 0;
  };
  return std::ranges::none_of(all_, [&](const Place& other) {
    if (other.array != place.array) return false;
    const Polynomial gap = other.offset - place.offset;
    if (gap.terms().empty() || gap.has_atom(is_counted)) return false;
    const auto degree = [](const auto& term) { return term.first.size(); };
    return std::ranges::max_element(gap.terms(), {}, degree)->second > 0;
  });
}

bool mentions_any(const Polynomial& polynomial, const ir::VariableSet& variables) {
  return polynomial.has_atom([&](Atom atom) {
    return !atom.array && variables.contains(static_cast<ir::VariableId>(atom.position));
  });
}

std::optional<Polynomial> stride_in_lanes(const Place& place, const ir::Divergence& lanes) {
  const auto varies = [&](Atom atom) {
    return !atom.array && lanes.varies(static_cast<ir::VariableId>(atom.position));
  };
  const Polynomial stride = place.offset.stride(lanes.counter());
  if (stride.has_atom(varies) || place.offset.with(lanes.counter(), {}).has_atom(varies)) return std::nullopt;
  return stride;
}

bool has_vector_elements(const ir::Array& array) {
  return array.storage != Storage::F16 && array.storage != Storage::I128;
}

}  // namespace percuda::schedule
