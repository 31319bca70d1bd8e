#pragma once

// isl as the nests use it. Its spaces have no names, and each parameter is an I64 variable of the control
// code.

#include <isl/cpp.h>

#include <optional>
#include <span>
#include <vector>

#include "src/parallel/shorthand.hpp"

namespace percuda::parallel::nests {

// It must outlive all that is made in it. Once its budget of operations is spent, isl throws.
class IslContext {
 public:
  IslContext();
  IslContext(const IslContext&) = delete;
  IslContext& operator=(const IslContext&) = delete;
  ~IslContext();

  // The set of all values of the parameters.
  isl::set everywhere() const;
  bool is_spent() const;

 private:
  isl_ctx* context_;
};

// The iterations of some loops.
struct Scope {
  std::vector<VariableId> counters;  // The outermost first.
  isl::set domain;

  // Outside all loops.
  static Scope outermost(const isl::set& parameters);
  Scope with(const isl::set& narrower) const { return {counters, narrower}; }
  Scope inside(VariableId counter) const;
};

// Functions on the space of a set.
isl::pw_aff dimension(const isl::set& like, std::size_t number);
isl::pw_aff constant(const isl::set& like, long value);
isl::pw_aff parameter(const isl::set& like, VariableId variable);

VariableId variable_named(const isl::id& id);
// From each point of the set to no coordinates at all.
isl::map to_nothing(const isl::set& domain);
// The same, with one more coordinate at the end: that value, or any.
isl::map with_coordinate(const isl::map& map, const isl::pw_aff& value);
isl::map with_any_coordinate(const isl::map& map);
// Dimensions become parameters, and the other way round.
isl::set as_parameters(const isl::set& set, std::span<const VariableId> variables);
isl::set as_dimensions(const isl::set& parameters, std::span<const VariableId> variables);
isl::set for_any_value_of(const isl::set& set, VariableId parameter);
// The values of the parameters for which the set may have a point, in a form that is cheap to test.
isl::set shadow_of(const isl::set& set);
// The values that one dimension may take, likewise.
isl::set shadow_along(const isl::set& set, std::size_t number);

// How many values one dimension takes for given parameters, if a constant bounds that.
std::optional<long> most_values_along(const isl::set& set, std::size_t number);

// How far the second of a pair is from the first, in each of their first `count` dimensions.
isl::set distances_in(const isl::map& pairs, std::size_t count);
// The pairs that agree in their first `count` dimensions.
isl::map agreeing_in(isl::map pairs, std::size_t count);
// The pairs in which that dimension of the first is less than that of the second.
isl::map rising_in(isl::map pairs, std::size_t from, std::size_t to);
isl::map falling_in(isl::map pairs, std::size_t from, std::size_t to);

}  // namespace percuda::parallel::nests
