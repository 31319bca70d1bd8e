#include "src/parallel/nests/guards.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/parallel/nests/expressions.hpp"

namespace percuda::parallel::nests {

using ir::Polynomial;

bool Guards::require_in_bounds(const ExprPtr& index, const ExprPtr& length, const Scope& scope) {
  const std::optional<Polynomial> limit = affine_.polynomial_of(length);
  if (!limit || affine_.has_counter(*limit)) return false;
  if (!affine_.polynomial_of(index) && !affine_.value_of(index, scope)) return false;
  std::vector<Subscript>& known = axes_[*limit].subscripts;
  const auto covers_it = [&](const Subscript& other) {
    return other.scope.counters == scope.counters && ir::same_form(*other.index, *index) &&
           isl_set_plain_is_equal(other.scope.domain.get(), scope.domain.get()) == isl_bool_true;
  };
  if (std::ranges::none_of(known, covers_it)) known.push_back({index, scope});
  return true;
}

// The pitch is the plainest stride that is no constant: `$n`, and not the `$n + 1` of a diagonal.
bool Guards::find_pitches(Axis& axis, std::vector<Polynomial> flat) {
  std::vector<Polynomial> strides;
  for (std::size_t at = 0; at < flat.size(); ++at) {
    for (const VariableId counter : axis.subscripts[at].scope.counters) {
      const Polynomial stride = flat[at].stride(counter);
      if (!stride.as_constant())
        strides.push_back(stride.terms().rbegin()->second < 0 ? stride * -1 : stride);
    }
  }
  if (strides.empty()) return true;
  const Polynomial pitch = std::ranges::min(strides, {}, [](const Polynomial& stride) {
    return std::tuple(stride.degree(), stride.terms().size(), stride.terms().rbegin()->second,
                      stride.constant_term());
  });
  for (Polynomial& index : flat) {
    const auto [rows, rest] = index.divided_by(pitch);
    if (!affine_.is_affine(rest)) return false;
    index = rows;
  }
  axis.pitches.push_back(pitch);
  return find_pitches(axis, std::move(flat));
}

bool Guards::find_pitches() {
  for (auto& [length, axis] : axes_) {
    std::vector<Polynomial> flat;
    bool has_pieces = false;
    for (const Subscript& subscript : axis.subscripts) {
      const std::optional<Polynomial> index = affine_.polynomial_of(subscript.index);
      has_pieces |= !index;
      flat.push_back(index.value_or(Polynomial()));
    }
    if (!find_pitches(axis, std::move(flat)) || (has_pieces && !axis.pitches.empty())) return false;
  }
  return true;
}

std::vector<ExprPtr> Guards::pitches_of(const ExprPtr& length) {
  std::vector<ExprPtr> pitches;
  for (const Polynomial& pitch : axes_[affine_.polynomial_of(length).value()].pitches | std::views::reverse)
    pitches.push_back(affine_.to_expr(pitch));
  return pitches;
}

std::vector<Coordinate> Guards::coordinates_of(const ExprPtr& index, const ExprPtr& length,
                                               const Scope& scope) {
  const std::vector<Polynomial>& pitches = axes_[affine_.polynomial_of(length).value()].pitches;
  std::optional<Polynomial> rows = affine_.polynomial_of(index);
  if (!rows) {
    const std::optional<isl::pw_aff> value = pitches.empty() ? affine_.value_of(index, scope) : std::nullopt;
    return std::vector<Coordinate>(pitches.size() + 1, {value ? index : nullptr, value});
  }
  std::vector<Coordinate> coordinates;
  const auto add = [&](const Polynomial& value) {
    coordinates.insert(coordinates.begin(), {affine_.to_expr(value), affine_.value_of(value, scope)});
  };
  for (const Polynomial& pitch : pitches) {
    Polynomial rest;
    std::tie(*rows, rest) = rows->divided_by(pitch);
    // As in `$i * $w + ($w - 1 - $j)`.
    if (scope.domain.is_subset(affine_.value_of(rest, scope).lt_set(constant(scope.domain, 0)))) {
      rest = rest + pitch;
      rows = *rows + -1;
    }
    add(rest);
  }
  add(*rows);
  return coordinates;
}

// A list that stores may lengthen is made as long as they could need.
void Guards::grow_lists(const isl::set& context) {
  for (std::size_t number = 0; number < draft_.sources.size(); ++number) {
    const auto array = static_cast<ArrayId>(number);
    const auto* list = draft_.source_of<PackedList>(array);
    if (!list || std::ranges::none_of(list->levels, &PackedList::Level::is_padded)) continue;
    std::vector<ExprPtr> operands{ir::whole_array(draft_.kernel, array)};
    for (std::size_t level = 0; level < list->levels.size(); ++level) {
      const Axis& axis = axes_[Polynomial(ir::Atom{array, level})];
      operands.push_back(word(0));
      if (!list->levels[level].is_padded || !axis.pitches.empty()) continue;
      for (const auto& [index, scope] : axis.subscripts) {
        const isl::set used =
            with_coordinate(to_nothing(scope.domain), affine_.value_of(index, scope).value()).range();
        operands.back() =
            control_.hold(larger(operands.back(), interval_of(draft_.kernel, used, 0, context).end()));
      }
    }
    control_.perform(Routine::Allocate, std::move(operands));
  }
}

isl::set Guards::violations_of(const Polynomial& length, const Axis& axis, const isl::set& context) {
  isl::set violations = isl::set::empty(context.space());
  if (axis.subscripts.empty()) return violations;
  const ExprPtr whole = affine_.to_expr(length);
  std::optional<VariableId> rows;
  for (const Polynomial& pitch : axis.pitches) {
    const ExprPtr step = affine_.to_expr(pitch);
    control_.require(is_less(word(0), step));
    rows =
        affine_.add_parameter(ir::apply(Op::Quotient, {rows ? ir::read(draft_.kernel, *rows) : whole, step}));
  }
  for (const auto& [index, scope] : axis.subscripts) {
    const std::vector<Coordinate> coordinates = coordinates_of(index, whole, scope);
    for (std::size_t at = 0; at < coordinates.size(); ++at) {
      const isl::pw_aff limit = at > 0 ? affine_.value_of(axis.pitches.rbegin()[at - 1], scope)
                                : rows ? parameter(scope.domain, *rows)
                                       : affine_.value_of(length, scope);
      const isl::pw_aff& value = coordinates[at].value.value();
      const isl::set outside = value.lt_set(constant(scope.domain, 0)).unite(value.ge_set(limit));
      violations = violations.unite(shadow_of(scope.domain.intersect(outside).intersect_params(context)));
    }
  }
  return violations.coalesce();
}

bool Guards::emit(const isl::set& context) {
  const auto rule_out = [&](const isl::set& violations, const char* that) {
    if (violations.is_empty()) return true;
    control_.require(negated(test_of(draft_.kernel, violations, context)), that);
    return !context.is_subset(violations);
  };
  grow_lists(context);
  return std::ranges::all_of(axes_,
                             [&](const auto& entry) {
                               return rule_out(violations_of(entry.first, entry.second, context),
                                               "its subscripts are in bounds");
                             }) &&
         std::ranges::all_of(forbidden_, [&](const isl::set& iterations) {
           return rule_out(shadow_of(iterations.intersect_params(context)), "");
         });
}

}  // namespace percuda::parallel::nests
