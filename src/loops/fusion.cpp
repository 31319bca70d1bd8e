#include <algorithm>

#include "src/loops/flow.hpp"
#include "src/loops/proof.hpp"

namespace percuda::loops {
namespace {

bool overlap(const Variables& one, const Variables& other) {
  return std::ranges::any_of(one, [&](VariableId variable) { return other.contains(variable); });
}

// Whether it can be made early, and again if the fused offer is declined: the second loop's bounds, and the
// starting values of its totals.
bool is_movable(const Stmt& stmt) {
  const auto* assigned = stmt.as<core::Assign>();
  return assigned && !any_node(*assigned->value, [](const Expr& node) {
           return !node.as<core::Constant>() && !node.as<core::Read>() && !node.as<core::NewArray>() &&
                  !node.is(Form::Length) && !node.is(Operator::Add) && !node.is(Operator::Subtract) &&
                  !node.is(Operator::ToInteger);
         });
}

bool are_scalars_apart(const Plan& first, const Block& between, const Plan& second) {
  Block early = between;
  append(early, second.preamble);
  Variables first_uses = first.operands();
  first_uses.merge(assigned_in(first.cell));
  Variables second_needs = second.operands();
  second_needs.merge(flow_of(early).exposed);
  return std::ranges::all_of(early, is_movable) && !overlap(assigned_in(early), first_uses) &&
         !overlap(assigned_in(early), flow_of(early).exposed) &&
         !overlap(assigned_in(first.cell), second_needs) && !overlap(second.results(), first_uses);
}

}  // namespace

std::optional<Plan> fuse(const Plan& first, const Block& between, const Plan& second, Names& names,
                         const Sampler& sampler) {
  // What many cells update is complete only when all have run.
  if (!first.is_simple() || !second.is_simple() || first.axes.size() != second.axes.size() ||
      !first.shared.empty() || !are_scalars_apart(first, between, second)) {
    return std::nullopt;
  }
  Plan both = first;
  both.is_fused = true;
  append(both.preamble, between);
  append(both.preamble, second.preamble);
  Block cell = second.cell;
  for (std::size_t axis = 0; axis < both.axes.size(); ++axis) {
    rename(cell, {{second.axes[axis].number, both.axes[axis].number}});
  }
  append(both.cell, std::move(cell));
  both.courses.insert(both.courses.end(), second.courses.begin(), second.courses.end());
  both.reductions.insert(both.reductions.end(), second.reductions.begin(), second.reductions.end());
  both.shared = second.shared;
  if (overlap(both.shared, first.operands())) return std::nullopt;

  try {
    both.footprint = find_footprint(both.as_nest(), names);
    // What was measured early must not grow. A copy of an array's name may have been measured in its place.
    Block early = between;
    append(early, second.preamble);
    both.footprint.measured.merge(find_footprint(early, names).measured);
  } catch (const StaysSerial&) {
    return std::nullopt;
  }
  const std::vector<Sampler::Trial> trials = sampler.try_out(both);
  const bool is_safe = !trials.empty() && std::ranges::all_of(trials, &Sampler::Trial::empty);
  return is_safe ? std::optional(std::move(both)) : std::nullopt;
}

}  // namespace percuda::loops
