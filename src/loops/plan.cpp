#include "src/loops/plan.hpp"

#include <algorithm>

#include "src/loops/flow.hpp"

namespace percuda::loops {
namespace {

Variables made_up_by(const Plan& plan) {
  Variables own = plan.from_zero;
  for (const Axis& axis : plan.axes) own.insert({axis.number, axis.trips});
  for (const VariableId slot : plan.slots()) own.insert(slot);
  for (const Scan& scan : plan.scans) own.insert(scan.starts);
  for (const Sink& sink : plan.sinks) own.insert(sink.buffer);
  for (const Workspace& workspace : plan.workspaces) own.insert(workspace.rows);
  return own;
}

}  // namespace

std::vector<VariableId> Selection::slots() const {
  std::vector<VariableId> all{best, winner};
  for (const Output& output : outputs) all.push_back(output.array);
  return all;
}

bool Plan::is_simple() const {
  return !is_time_loop() && inductions.empty() && scans.empty() && selections.empty() && !search &&
         workspaces.empty() && !position;
}

bool Plan::needs_cells() const {
  return (!search && selections.empty()) || !footprint.written.empty() || !reductions.empty() ||
         !scans.empty();
}

bool Plan::is_own_array(VariableId array) const {
  return std::ranges::count(sinks, array, &Sink::buffer) +
             std::ranges::count(workspaces, array, &Workspace::rows) +
             std::ranges::count(reductions, array, &Reduction::total) +
             std::ranges::count(reductions, array, &Reduction::reached) >
         0;
}

std::vector<VariableId> Plan::slots() const {
  std::vector<VariableId> all;
  for (const Reduction& reduction : reductions) {
    all.push_back(reduction.total);
    if (reduction.reached) all.push_back(*reduction.reached);
  }
  for (const Selection::Output& output : outputs) all.push_back(output.array);
  for (const Swap& swap : swaps) all.push_back(swap.holder);
  return all;
}

Variables Plan::operands() const {
  Variables needed = flow_of(cell).exposed;
  const auto add = [&](const ExprPtr& expr) {
    if (expr) needed.merge(variables_in(*expr));
  };
  for (const Course& course : courses) {
    for (const ExprPtr& part : {course.range.first, course.range.step, course.range.limit}) add(part);
  }
  for (const Sink& sink : sinks) {
    needed.insert(sink.list);
    add(sink.row_length);
  }
  for (const Workspace& workspace : workspaces) add(workspace.length);
  needed.insert(scratch.begin(), scratch.end());
  needed.insert(footprint.measured.begin(), footprint.measured.end());
  needed.merge(results());
  for (const VariableId own : made_up_by(*this)) needed.erase(own);
  return needed;
}

Variables Plan::results() const {
  Variables changed;
  if (position) changed.insert(*position);
  for (const Reduction& reduction : reductions) {
    if (!is_time_loop()) changed.insert(reduction.variable);
  }
  for (const Induction& induction : inductions) changed.insert(induction.variable);
  for (const Scan& scan : scans) changed.insert(scan.variable);
  for (const Selection& selection : selections) {
    for (const Selection::Output& output : selection.outputs) changed.insert(output.variable);
  }
  for (const Swap& swap : swaps) changed.insert(swap.place);
  for (const Selection::Output& output : outputs) changed.insert(output.variable);
  for (const VariableId own : from_zero) changed.erase(own);
  return changed;
}

bool Plan::count_axes(Values& values) const {
  std::vector<std::optional<std::int64_t>> counts(axes.size());
  for (const Course& course : courses) {
    const std::optional<std::int64_t> trips = count_trips(course.range, values);
    if (!trips || counts[course.axis].value_or(*trips) != *trips) return false;
    counts[course.axis] = trips;
    values.set(axes[course.axis].trips, Number::integer(*trips));
  }
  for (const VariableId variable : from_zero) values.set(variable, Number{});
  return true;
}

Block Plan::as_nest() const {
  core::Nest nest{{}, cell};
  for (const Axis& axis : axes) nest.axes.push_back({axis.number, read(axis.trips)});
  return {{span, std::move(nest)}};
}

}  // namespace percuda::loops
