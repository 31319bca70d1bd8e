#include "src/parallel/nests/polyhedra.hpp"

#include <isl/options.h>

#include <string>

namespace percuda::parallel::nests {
namespace {

// About half a second.
constexpr unsigned long most_isl_operations = 10'000'000;

isl::id id_of(isl::ctx context, VariableId variable) {
  return isl::manage(
      isl_id_alloc(context.get(), ("v" + std::to_string(ir::index_of(variable))).c_str(), nullptr));
}

isl::multi_id ids_of(isl::ctx context, std::span<const VariableId> variables) {
  isl::id_list ids(context, static_cast<int>(variables.size()));
  for (const VariableId variable : variables) ids = ids.add(id_of(context, variable));
  return isl::multi_id(isl::space::unit(context).add_unnamed_tuple(variables.size()), ids);
}

isl::set whole_space(const isl::set& like) { return isl::set::universe(like.space()); }

}  // namespace

IslContext::IslContext() : context_(isl_ctx_alloc()) {
  if (!context_) throw std::bad_alloc();
  isl_options_set_on_error(context_, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context_, most_isl_operations);
}

IslContext::~IslContext() { isl_ctx_free(context_); }

isl::set IslContext::everywhere() const { return isl::set::universe(isl::space::unit(context_)); }

// Making a value is an operation.
bool IslContext::is_spent() const {
  isl_val* const probe = isl_val_zero(context_);
  const bool has_failed = probe == nullptr;
  isl_val_free(probe);
  return has_failed;
}

Scope Scope::outermost(const isl::set& parameters) {
  return {{}, isl::manage(isl_set_from_params(parameters.copy()))};
}

Scope Scope::inside(VariableId counter) const {
  Scope inner = with(isl::manage(isl_set_add_dims(domain.copy(), isl_dim_set, 1)));
  inner.counters.push_back(counter);
  return inner;
}

isl::pw_aff dimension(const isl::set& like, std::size_t number) {
  return isl::manage(
      isl_pw_aff_var_on_domain(isl_local_space_from_space(like.space().release()), isl_dim_set, number));
}

isl::pw_aff constant(const isl::set& like, long value) { return whole_space(like).pw_aff_on_domain(value); }

isl::pw_aff parameter(const isl::set& like, VariableId variable) {
  return whole_space(like).param_pw_aff_on_domain(id_of(like.ctx(), variable));
}

VariableId variable_named(const isl::id& id) {
  return static_cast<VariableId>(std::stoul(id.name().substr(1)));
}

isl::map to_nothing(const isl::set& domain) { return isl::manage(isl_map_from_domain(domain.copy())); }

isl::map with_coordinate(const isl::map& map, const isl::pw_aff& value) {
  return isl::manage(isl_map_flat_range_product(map.copy(), isl_map_from_pw_aff(value.copy())));
}

isl::map with_any_coordinate(const isl::map& map) {
  return isl::manage(isl_map_add_dims(map.copy(), isl_dim_out, 1));
}

isl::set as_parameters(const isl::set& set, std::span<const VariableId> variables) {
  return set.bind(ids_of(set.ctx(), variables));
}

isl::set as_dimensions(const isl::set& parameters, std::span<const VariableId> variables) {
  return parameters.unbind_params(ids_of(parameters.ctx(), variables));
}

isl::set for_any_value_of(const isl::set& set, VariableId parameter) {
  return set.project_out_param(id_of(set.ctx(), parameter));
}

isl::set shadow_of(const isl::set& set) {
  isl_set* const plain = isl_set_remove_divs(set.copy());
  return isl::manage(isl_set_params(isl_set_remove_dims(plain, isl_dim_set, 0, set.tuple_dim())));
}

isl::set shadow_along(const isl::set& set, std::size_t number) {
  isl_set* shadow = isl_set_remove_divs(set.copy());
  shadow = isl_set_remove_dims(shadow, isl_dim_set, number + 1, set.tuple_dim() - number - 1);
  shadow = isl_set_remove_dims(shadow, isl_dim_set, 0, number);
  return isl::manage(isl_set_remove_redundancies(isl_set_remove_divs(isl_set_coalesce(shadow))));
}

std::optional<long> most_values_along(const isl::set& set, std::size_t number) {
  const isl::set line = shadow_along(set, number);
  const isl::val most =
      isl::manage(isl_map_from_domain_and_range(line.copy(), line.copy())).deltas().dim_max_val(0);
  return most.is_int() ? std::optional(most.num_si() + 1) : std::nullopt;
}

isl::set distances_in(const isl::map& pairs, std::size_t count) {
  isl_map* outer = isl_map_project_out(pairs.copy(), isl_dim_in, count, pairs.domain_tuple_dim() - count);
  outer = isl_map_project_out(outer, isl_dim_out, count, pairs.range_tuple_dim() - count);
  return isl::manage(outer).deltas();
}

isl::map agreeing_in(isl::map pairs, std::size_t count) {
  for (int at = 0; at < static_cast<int>(count); ++at)
    pairs = isl::manage(isl_map_equate(pairs.release(), isl_dim_in, at, isl_dim_out, at));
  return pairs;
}

isl::map rising_in(isl::map pairs, std::size_t from, std::size_t to) {
  return isl::manage(isl_map_order_lt(pairs.release(), isl_dim_in, static_cast<int>(from), isl_dim_out,
                                      static_cast<int>(to)));
}

isl::map falling_in(isl::map pairs, std::size_t from, std::size_t to) {
  return isl::manage(isl_map_order_gt(pairs.release(), isl_dim_in, static_cast<int>(from), isl_dim_out,
                                      static_cast<int>(to)));
}

}  // namespace percuda::parallel::nests
