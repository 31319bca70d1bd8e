#include <algorithm>
#include <cmath>

#include "src/loops/draft.hpp"

namespace percuda::loops {
namespace {

constexpr std::size_t most_axes = 3;
// A loop of so few trips is better unrolled in the cell.
constexpr double most_unrolled_trips = 8;

// The loop that ends a trip, if all before it are assignments that each of its own trips could repeat.
std::optional<Counted> last_loop_of(const Block& trip, const Variables& totals) {
  const auto is_repeatable = [&](const Stmt& stmt) {
    const auto* assigned = stmt.as<core::Assign>();
    const auto* test = stmt.as<core::If>();
    return assigned ? !totals.contains(assigned->variable) && !assigned->value->as<core::NewArray>()
                    : test && test->then.empty() && test->otherwise.empty();
  };
  if (trip.empty() || !std::all_of(trip.begin(), trip.end() - 1, is_repeatable)) return std::nullopt;
  std::optional<Counted> inner = loop_in(trip.back()) ? as_counted(*loop_in(trip.back())) : std::nullopt;
  if (!inner || !labels_left_by(inner->trip).empty()) return std::nullopt;
  const Variables assigned = assigned_in(inner->trip);
  const auto is_carried = [&](VariableId variable) {
    return assigned.contains(variable) && !totals.contains(variable);
  };
  return std::ranges::any_of(flow_of(inner->trip).exposed, is_carried) ? std::nullopt : inner;
}

}  // namespace

bool add_axis(Draft& draft, Block& outer_trips) {
  Plan& plan = draft.plan;
  Block& trip = draft.loop.trip;
  Variables totals;
  for (const Reduction& reduction : plan.reductions) totals.insert(reduction.variable);
  const bool is_open = plan.axes.size() < most_axes && plan.inductions.empty() && plan.scans.empty() &&
                       plan.selections.empty() && !plan.search && plan.workspaces.empty();
  std::optional<Counted> inner = is_open ? last_loop_of(trip, totals) : std::nullopt;
  if (!inner) return false;

  const Span span = trip.back().span;
  // It is still evaluated in each cell, where it fails if it must.
  trip.back() = when(apply(Operator::Defined, {inner->range.limit}), {}, span);
  append(outer_trips, std::move(trip));
  Block before = draft.opening;
  append(before, outer_trips);
  Variables numbers;
  for (const Axis& axis : plan.axes) numbers.insert(axis.number);
  const Invariants invariants(before, numbers);
  const Range range{invariants.before_loop(inner->range.first), invariants.before_loop(inner->range.step),
                    inner->range.test, invariants.before_loop(inner->range.limit)};
  if (!range.first || !range.step || !range.limit) return false;
  const Scalar distance = core::constant_number(*apply(Operator::Subtract, {range.limit, range.first}));
  if (distance && std::abs(distance->as_double()) <= most_unrolled_trips) return false;

  const std::string name = draft.names.kernel()[inner->counter].name;
  plan.courses.push_back({plan.axes.size(), range});
  plan.axes.push_back({draft.names.declare(name.empty() ? "" : name + "_trip"), draft.names.declare()});
  outer_trips.push_back(
      assign(inner->counter, plus(range.first, times(range.step, read(plan.axes.back().number))), span));
  trip = std::move(inner->trip);
  return true;
}

}  // namespace percuda::loops
