#include "src/parallel/scalars.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/accumulation.hpp"
#include "src/parallel/extremes.hpp"
#include "src/passes/prune.hpp"

namespace percuda::parallel {
namespace {

bool assigns(const Stmt& stmt, VariableId variable) {
  return stmt.as<ir::Assign>() && stmt.as<ir::Assign>()->variable == variable;
}

class Classifier {
 public:
  Classifier(Iterations& loop, const ir::References& references)
      : loop_(loop), kernel_(loop.kernel), references_(references) {}

  OrRefusal<Scalars> run() && {
    find_carried();
    for (const VariableId variable : ir::VariableSet(carried_)) {
      if (references_.inductions.contains(variable)) add_induction(variable);
      if (kernel_[variable].is_flag) settle_flag(variable);
    }
    for (const VariableId variable : ir::VariableSet(carried_)) {
      if (settled_.contains(variable) || found_.inductions.contains(variable)) continue;
      if (std::optional<Refusal> refusal = classify(variable)) return *refusal;
    }
    for (const VariableId flag : ir::VariableSet(flags_)) assume_defined(flag);
    for (const VariableId variable : ir::variables_set_in(loop_.body)) {
      if (!loop_.live.contains(variable) || carried_.contains(variable) || selected_.contains(variable))
        continue;
      if (!std::holds_alternative<Primitive>(kernel_[variable].type))
        return Refusal{fmt::format("it leaves in {} what may be a string or a reference",
                                   loop_.draft.name_of(variable))};
      keep_last_value(variable);
    }
    return std::move(found_);
  }

 private:
  void find_carried() {
    const ir::VariableSet assigned = ir::variables_set_in(loop_.body);
    const ir::Liveness liveness(loop_.body);
    for (const VariableId variable : liveness.at_start_of(loop_.body)) {
      if (assigned.contains(variable)) carried_.insert(variable);
    }
  }

  void add_induction(VariableId variable) {
    const ir::Induction& induction = references_.inductions.at(variable);
    Control& control = loop_.control;
    Guard guard;
    guard.add_provisos(induction.provisos);
    control.enforce(guard, references_.definitions, {});
    const ExprPtr step = control.hold(control.value_of(induction.step, references_.definitions));
    const auto after = [&](VariableId iterations) {
      return plus(loop_.read(variable), times(step, loop_.read(iterations)));
    };
    loop_.finals.emplace(variable, after(loop_.count));
    loop_.opening.push_back(assign(variable, after(loop_.number), loop_.span));
    found_.inductions.insert(variable);
    loop_.note(variable, "known from the iteration's number");
  }

  // A variable is taken to stay defined once it is.
  void settle_flag(VariableId flag) {
    const auto clears = [&](const Stmt& stmt) {
      return assigns(stmt, flag) && ir::constant_truth(*stmt.as<ir::Assign>()->value) == false;
    };
    if (find_stmt(loop_.body, clears)) return;
    ir::rewrite_statements(loop_.body, [&](Stmt stmt, Block& out) {
      if (assigns(stmt, flag) && !stmt.as<ir::Assign>()->value->as<ir::Constant>())
        out.push_back(
            bail_out_unless(std::exchange(stmt.as<ir::Assign>()->value, ir::boolean(true)), stmt.span));
      out.push_back(std::move(stmt));
    });
    flags_.insert(flag);
    settled_.insert(flag);
    const auto checks = [&](const Stmt& stmt) {
      return stmt.as<ir::Check>() && ir::reads(stmt.as<ir::Check>()->condition, flag);
    };
    if (find_stmt(loop_.body, checks)) assume_defined(flag);
  }

  void assume_defined(VariableId flag) {
    loop_.control.require(loop_.read(flag), "what it carries round starts defined");
    erase_statements(loop_.body, [&](const Stmt& stmt) { return assigns(stmt, flag); });
    substitute(loop_.body, flag, ir::boolean(true));
    ir::prune_branches(loop_.body);
    flags_.erase(flag);
  }

  // The flag that the variable's new value depends on, as in `!defined $least || $v < $least`.
  std::optional<VariableId> flag_of(VariableId variable) const {
    const auto found = std::ranges::find_if(flags_, [&](VariableId flag) {
      return ir::Dependents(kernel_, loop_.body, {{flag}}).contains(variable);
    });
    return found == flags_.end() ? std::nullopt : std::optional(*found);
  }

  std::optional<Refusal> classify(VariableId variable) {
    if (!std::holds_alternative<Primitive>(kernel_[variable].type)) return refusal_for(variable);
    while (const std::optional<VariableId> flag = flag_of(variable)) {
      if (add_extreme({variable, flag}) || add_first_term({variable, flag})) {
        flags_.erase(*flag);
        if (!found_.extremes.contains(variable) && !selected_.contains(variable)) break;
        return std::nullopt;
      }
      assume_defined(*flag);
    }
    // It was set only where a flag was false.
    if (!ir::variables_set_in(loop_.body).contains(variable)) return std::nullopt;
    if (add_extreme({variable})) return std::nullopt;
    const std::optional<Accumulation> sum = find_accumulation(loop_, variable);
    if (!sum) return refusal_for(variable);
    if (sum->depends_on_itself)
      return Refusal{.reason = fmt::format("what an iteration adds to {} depends on its value so far",
                                           loop_.draft.name_of(variable)),
                     .feeds_on_itself = true};
    const Stmt* reader = first_use_of({variable}, {variable});
    if (!reader) {
      reduce(loop_, *sum, starts_.contains(variable) ? starts_.at(variable) : std::nullopt);
      return std::nullopt;
    }
    if (!sum->can_be_scanned(kernel_)) return refusal_for(variable, *reader, "reads it");
    found_.scans.push_back(prepare_scan(loop_, *sum));
    return std::nullopt;
  }

  // A statement by which the variables show outside the group, or null.
  const Stmt* first_use_of(const ir::VariableSet& variables, const ir::VariableSet& group,
                           bool allows_checks = false) const {
    const ir::Dependents slice(kernel_, loop_.body, {variables});
    const std::set<ir::LabelId> exits = ir::labels_left_by(loop_.body);
    return find_stmt(loop_.body, [&](const Stmt& stmt) {
      if (!slice.contains(stmt)) return false;
      if (const auto* check = stmt.as<ir::Check>()) {
        const Code code = check->fault->code;
        return code == Code::Died || (code != Code::Overflow && !allows_checks);
      }
      if (const auto* leave = stmt.as<ir::Leave>()) return exits.contains(leave->label);
      if (const ExprPtr array = target_of(stmt))
        return kernel_[array->array_type().origins.front()].comes_with_call();
      const auto is_kept = [&](VariableId set) {
        return !group.contains(set) &&
               (carried_.contains(set) || loop_.live.contains(set) || loop_.wanted.contains(set));
      };
      return std::ranges::any_of(ir::variables_set_by(stmt), is_kept);
    });
  }

  bool add_extreme(const Carried& carried) {
    ir::VariableSet sources{carried.variable};
    if (carried.flag) sources.insert(*carried.flag);
    const ir::Dependents slice(kernel_, loop_.body, {sources});
    ir::VariableSet group = sources;
    for (const VariableId variable : ir::variables_set_in(loop_.body)) {
      if (slice.contains(variable) && loop_.live.contains(variable) && !carried_.contains(variable))
        group.insert(variable);
    }
    const std::optional<Extreme> extreme = find_extreme(loop_, carried, group, slice);
    if (!extreme || first_use_of(sources, group, true)) return false;
    if (group == sources && !extreme->held_key) {
      reduce(loop_, carried, *extreme, slice);
      found_.extremes.insert(group.begin(), group.end());
    } else {
      found_.selections.push_back(prepare_selection(loop_, carried, *extreme, group, slice));
      selected_.insert(group.begin(), group.end());
    }
    return true;
  }

  // `sum` and `product` start from their first term, which comes to the same as starting from the identity.
  bool add_first_term(const Carried& carried) {
    const VariableId flag = carried.flag.value();
    const ir::VariableSet group{carried.variable, flag};
    if (first_use_of(group, group, true) || !starts_from_first_term(loop_, carried)) return false;
    Block defined = loop_.body;
    substitute(defined, flag, ir::boolean(true));
    ir::prune_branches(defined);
    std::swap(defined, loop_.body);
    if (first_use_of({carried.variable}, group)) {
      loop_.body = std::move(defined);
      return false;
    }
    starts_[carried.variable] = flag;
    carried_.erase(flag);
    loop_.live.insert(flag);
    return true;
  }

  void keep_last_value(VariableId variable) {
    Control& control = loop_.control;
    const Primitive type = std::get<Primitive>(kernel_[variable].type);
    const ExprPtr value = find_stmt(loop_.body, [&](const Stmt& stmt) { return assigns(stmt, variable); })
                              ->as<ir::Assign>()
                              ->value;
    const auto differs = [&](const Stmt& stmt) {
      return assigns(stmt, variable) && !ir::same_form(*stmt.as<ir::Assign>()->value, *value);
    };
    const bool is_sure = !ir::Liveness(loop_.body, {variable}).at_start_of(loop_.body).contains(variable);
    if (value->as<ir::Constant>() && !find_stmt(loop_.body, differs)) {
      loop_.after.push_back(is_sure ? assign(variable, value)
                                    : when(mark_assignments(loop_, variable), {assign(variable, value)}));
    } else if (is_sure) {
      const ExprPtr slot = control.slot(kernel_[variable].name + "_last", type, ir::Sharing::Disjoint);
      loop_.closing.push_back(when(is_equal(plus(loop_.read(loop_.number), word(1)), loop_.read(loop_.count)),
                                   {control.store(slot, loop_.read(variable))}, loop_.span));
      loop_.after.push_back(assign(variable, as_type(type, Control::value_in(slot))));
      found_.needs_last_iteration = true;
    } else {
      found_.selections.push_back({{variable}, flag_assignments(loop_, variable)});
      loop_.note(variable, "left by the last iteration to assign it");
    }
  }

  Refusal refusal_for(VariableId variable, const Stmt& where, std::string_view why) const {
    return {fmt::format("each iteration needs {} from the one before: line {} {}",
                        loop_.draft.name_of(variable), where.span.line(), why)};
  }

  Refusal refusal_for(VariableId variable) const {
    const Stmt* assignment = find_stmt(loop_.body, [&](const Stmt& stmt) { return assigns(stmt, variable); });
    return refusal_for(variable, *assignment,
                       "assigns it, and not as a sum or an extreme that the loop leaves alone");
  }

  Iterations& loop_;
  ir::Kernel& kernel_;
  const ir::References& references_;
  Scalars found_;
  ir::VariableSet carried_;
  ir::VariableSet settled_;  // Carried flags that are only ever set.
  ir::VariableSet flags_;    // Those of them that have not been dealt with.
  ir::VariableSet selected_;
  std::map<VariableId, std::optional<VariableId>> starts_;  // The flag of each total that may start undef.
};

}  // namespace

OrRefusal<Scalars> classify_scalars(Iterations& loop, const ir::References& references) {
  return Classifier(loop, references).run();
}

}  // namespace percuda::parallel
