#include "src/parallel/extremes.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::parallel {
namespace {

// Whether every other variable of the effect changes just when the main one does, to something of its own.
bool go_together(const Effect& effect, const Carried& carried, const Extreme& extreme,
                 const ir::Kernel& kernel, const Depends& depends) {
  const ExprPtr flag = carried.flag ? ir::read(kernel, *carried.flag) : nullptr;
  const auto with_flag = [&](const ExprPtr& value, bool truth) {
    return flag ? assuming(value, *flag, truth) : value;
  };
  const auto changes_with_key = [&](VariableId variable, const ExprPtr& value, bool may_be_any) {
    std::vector<ExprPtr> values;
    const ExprPtr condition = when_changed(value, variable, &values);
    const auto suits = [&](const ExprPtr& one) {
      return may_be_any ? !depends(*one) : are_same_if_defined(one, extreme.value);
    };
    return ir::same_form(*condition, *extreme.condition) && std::ranges::all_of(values, suits);
  };
  return std::ranges::all_of(effect, [&](const auto& entry) {
    const auto& [variable, value] = entry;
    if (variable == carried.flag) return ir::same_form(*with_flag(value, false), *extreme.condition);
    const bool is_main = variable == carried.variable;
    const ExprPtr defined = with_flag(value, true);
    return variable_of(*assuming(defined, *extreme.comparison, !extreme.takes_if)) == variable &&
           changes_with_key(variable, assuming(defined, *extreme.comparison, extreme.takes_if), !is_main) &&
           (!flag || changes_with_key(variable, with_flag(value, false), !is_main));
  });
}

// The key of a place must be the same whenever it is looked up.
bool is_fixed(const ExprPtr& held_key, VariableId variable, const Iterations& loop) {
  ir::VariableSet changing = ir::variables_set_in(loop.body);
  changing.insert(loop.counter);
  changing.erase(variable);
  return !any_node(held_key, [&](const ir::Expr& node) {
    const std::optional<VariableId> other = variable_of(node);
    const bool is_unknown = other && ir::index_of(*other) >= loop.kernel.variables.size();
    return is_unknown || (other && changing.contains(*other)) ||
           (node.is(Op::Load) && node.operands.size() > 2);
  });
}

// A key is taken more often than in the serial loop, so a check on the way may fail where that one's would
// not.
Block guarded(const Block& block, const ir::Kernel& kernel, const Carried& carried, const Extreme& extreme,
              const ir::Dependents& slice) {
  Block made;
  for (const Stmt& stmt : block) {
    if (stmt.as<ir::Check>() && slice.contains(stmt)) {
      made.push_back(bail_out_unless(stmt.as<ir::Check>()->condition, stmt.span));
      continue;
    }
    made.push_back(ir::with_blocks(
        stmt, [&](const Block& inner) { return guarded(inner, kernel, carried, extreme, slice); }));
    if (!stmt.as<ir::Assign>() || stmt.as<ir::Assign>()->variable != carried.variable) continue;
    const ExprPtr is_safe =
        is_orderly(extreme, extreme.held_key ? extreme.held_key : ir::read(kernel, carried.variable));
    if (is_safe) made.push_back(bail_out_unless(is_safe, stmt.span));
  }
  return made;
}

void guard(Iterations& loop, const Carried& carried, const Extreme& extreme, const ir::Dependents& slice) {
  loop.body = guarded(loop.body, loop.kernel, carried, extreme, slice);
  Extreme any_start = extreme;
  any_start.takes_nan = ir::is_fraction(loop.kernel[carried.variable].type);
  const ExprPtr is_safe = extreme.held_key ? nullptr : is_orderly(any_start, loop.read(carried.variable));
  if (is_safe) loop.control.require(is_safe);
}

}  // namespace

std::optional<Extreme> find_extreme(const Iterations& loop, const Carried& carried,
                                    const ir::VariableSet& group, const ir::Dependents& slice) {
  const Depends depends = [&](const ir::Expr& expr) { return slice.contains(expr); };
  const ExprPtr flag = carried.flag ? loop.read(*carried.flag) : nullptr;
  std::optional<Extreme> all;
  for (const Effect& effect : effects_on(loop.kernel, loop.body, carried.variable, group, slice)) {
    const ExprPtr& value = effect.at(carried.variable);
    const std::optional<Extreme> one =
        as_extreme(carried.variable, flag ? assuming(value, *flag, true) : value, depends);
    if (!one || !go_together(effect, carried, *one, loop.kernel, depends)) return std::nullopt;
    if (one->held_key &&
        (all || one->takes_nan || one->is_rounded || !is_fixed(one->held_key, carried.variable, loop)))
      return std::nullopt;
    if (!all) all = one;
    if (all->order != one->order || (all->takes_ties != one->takes_ties && group.size() > 1) ||
        all->held_key != one->held_key ||
        all->comparison->operands[0]->type != one->comparison->operands[0]->type)
      return std::nullopt;
    all->takes_nan |= one->takes_nan;
  }
  // A first key is taken whatever it is.
  if (all && flag) all->takes_nan = ir::is_fraction((all->held_key ? all->held_key : all->value)->type);
  const auto is_number = [&](VariableId variable) {
    return std::holds_alternative<Primitive>(loop.kernel[variable].type);
  };
  return std::ranges::all_of(group, is_number) &&
                 loop.kernel[carried.variable].type != ir::Type{Primitive::Bool}
             ? all
             : std::nullopt;
}

void reduce(Iterations& loop, const Carried& carried, const Extreme& extreme, const ir::Dependents& slice) {
  guard(loop, carried, extreme, slice);
  const ExprPtr value = loop.read(carried.variable);
  const Primitive type = value->primitive();
  const std::string name = loop.kernel[carried.variable].name;
  const ExprPtr slot = loop.control.slot(name.empty() ? "extreme" : name, type, ir::Sharing::Updated);
  const ExprPtr is_defined = carried.flag ? loop.read(*carried.flag) : ir::boolean(true);
  loop.control.put(slot, ir::select(type, is_defined, value, identity_of(extreme.order, type)));
  loop.closing.push_back(
      when(is_defined, {update_of(loop.kernel, extreme.order, Op::Less, slot, word(0), value, loop.span)},
           loop.span));
  if (carried.flag)
    loop.after.push_back(
        when(mark_assignments(loop, *carried.flag), {assign(*carried.flag, ir::boolean(true))}));
  loop.after.push_back(when(is_defined, {assign(carried.variable, Control::value_in(slot))}));
  loop.note(carried.variable, noun_for(extreme.order));
}

Selection prepare_selection(Iterations& loop, const Carried& carried, const Extreme& extreme,
                            const ir::VariableSet& group, const ir::Dependents& slice) {
  guard(loop, carried, extreme, slice);
  Selection selection{group,
                      flag_assignments(loop, carried.variable),
                      extreme.held_key ? extreme.held_key : loop.read(carried.variable),
                      extreme.order,
                      extreme.takes_ties,
                      {carried.variable}};
  if (carried.flag) selection.carried.insert(*carried.flag);
  loop.note(carried.variable, extreme.held_key ? "the place of " + noun_for(extreme.order)
                                               : noun_for(extreme.order) + ", with what goes with it");
  return selection;
}

VariableId flag_assignments(Iterations& loop, VariableId variable) {
  const VariableId is_taken = ir::add_variable(loop.kernel, "is_taken", Primitive::Bool);
  ir::rewrite_statements(loop.body, [&](Stmt stmt, Block& out) {
    if (stmt.as<ir::Assign>() && stmt.as<ir::Assign>()->variable == variable)
      out.push_back(assign(is_taken, ir::boolean(true), stmt.span));
    out.push_back(std::move(stmt));
  });
  loop.opening.push_back(assign(is_taken, ir::boolean(false), loop.span));
  loop.wanted.insert(is_taken);
  return is_taken;
}

ExprPtr mark_assignments(Iterations& loop, VariableId variable) {
  const ExprPtr slot = loop.control.slot("is_assigned", Primitive::I64, ir::Sharing::Updated);
  loop.control.put(slot, word(0));
  ir::rewrite_statements(loop.body, [&](Stmt stmt, Block& out) {
    if (stmt.as<ir::Assign>() && stmt.as<ir::Assign>()->variable == variable)
      out.push_back(update_of(loop.kernel, Combiner::BitOr, Op::BitOr, slot, word(0), word(1), stmt.span));
    out.push_back(std::move(stmt));
  });
  return as_type(Primitive::Bool, Control::value_in(slot));
}

}  // namespace percuda::parallel
