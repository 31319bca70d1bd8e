#include "src/analysis/references.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/restore.hpp"

namespace percuda::ir {
namespace {

// Finding a loop's induction variables takes one more walk of its body, so the time doubles with each level.
constexpr std::size_t deepest_induction = 6;

// An atom for the value that a variable has at the start of an iteration, while its step is sought.
constexpr std::size_t first_unknown = std::size_t{1} << 40;
Atom unknown_start(VariableId variable, std::size_t level) {
  return {std::nullopt, first_unknown * (level + 1) + index_of(variable)};
}

class ReferenceFinder {
 public:
  ReferenceFinder(Kernel& kernel, const Stmt& nest, const Block& entry)
      : kernel_(kernel), evaluator_(kernel, found_.definitions, arrays_written_in({&nest, 1})) {
    for (const Stmt& stmt : entry) {
      const auto* assign = stmt.as<Assign>();
      const Symbolic value = assign && is_integer(assign->value->type) ? value_of(assign->value) : Symbolic{};
      if (assign) state_->variables.erase(assign->variable);
      if (value.is_plain()) state_->variables[assign->variable] = value;
    }
    visit(nest);
  }

  References finish() && { return std::move(found_); }

 private:
  using Variables = SymbolicEvaluator::Variables;
  struct State {
    Variables variables;
    Domain domain;
  };

  Symbolic value_of(const ExprPtr& expr) { return evaluator_.value_of(expr, state_->variables); }

  // Nothing stands for a path that does not come this way. The domain is the caller's business.
  void merge(std::optional<State>& into, const std::optional<State>& other) const {
    if (!into) into = other;
    if (!other) return;
    for (const auto& [variable, value] : other->variables)
      into->variables.try_emplace(variable, evaluator_.value_of(variable, {}));
    for (auto& [variable, value] : into->variables)
      value = join(value, evaluator_.value_of(variable, other->variables));
  }

  // The proviso must hold wherever the counters are. False if they have no known limits.
  bool free_of_counters(std::vector<Polynomial>& provisos) const {
    for (const Polynomial& proviso : std::exchange(provisos, {})) {
      const std::vector<Polynomial> worst = state_->domain.bounds_of({proviso * -1});
      if (worst.empty()) return false;
      for (const Polynomial& bound : worst) provisos.push_back(bound * -1);
    }
    return true;
  }

  void note(const Stmt& stmt, const Expr* load, const ExprPtr& array, const ExprPtr& index) {
    using enum Reference::Mode;
    const Symbolic row = value_of(array);
    Reference reference{&stmt,
                        load,
                        load                   ? Load
                        : stmt.as<ir::Store>() ? Store
                                               : Update,
                        array->array_type().origins,
                        row.root,
                        row.subscripts,
                        index,
                        state_->domain};
    reference.subscripts.push_back(value_of(index));
    for (Symbolic& subscript : reference.subscripts) {
      if (!free_of_counters(subscript.provisos)) subscript = {.bounds = subscript.bounds};
      subscript.invariant = nullptr;
    }
    found_.all.push_back(std::move(reference));
  }

  void note_references(const Stmt& stmt) {
    for_each_node(stmt, [&](const ExprPtr& expr) {
      if (expr->is(Op::Load)) note(stmt, expr.get(), expr->operands[0], expr->operands[1]);
    });
    if (const auto* store = stmt.as<Store>()) note(stmt, nullptr, store->array, store->index);
    if (const auto* update = stmt.as<Update>()) note(stmt, nullptr, update->array, update->index);
  }

  void visit(const Block& block) {
    for (const Stmt& stmt : block) {
      if (state_) visit(stmt);
    }
  }

  void visit(const Stmt& stmt) {
    if (!is_trial_) note_references(stmt);
    match(
        stmt.node, [&](const Assign& assign) { state_->variables[assign.variable] = value_of(assign.value); },
        [&](const If& branch) { visit_branch(branch); }, [&](const Region& region) { visit_region(region); },
        [&](const Leave& leave) { merge(leaving_[leave.label], std::exchange(state_, std::nullopt)); },
        [&](const For& loop) { visit_for(stmt, loop); }, [&](const Loop& loop) { visit_loop(loop.body); },
        [&](const Parallel& nest) {
          for (const Parallel::Axis& axis : nest.axes)
            enter({axis.counter, Symbolic::of({}), value_of(axis.extent)});
          visit(nest.body);
        },
        [&](const auto&) {
          forget(variables_set_in({&stmt, 1}));
          for_each_block(stmt, [&](const Block& inner) { visit(inner); });
        });
  }

  void forget(const VariableSet& variables) {
    for (const VariableId variable : variables) state_->variables[variable] = {};
  }

  void visit_branch(const If& branch) {
    const State before = *state_;
    const auto take = [&](bool truth, const Block& arm) {
      state_ = before;
      state_->domain.is_exact &=
          evaluator_.add_constraints(branch.condition, truth, before.variables, state_->domain.constraints);
      visit(arm);
      return std::exchange(state_, std::nullopt);
    };
    const std::optional<State> then = take(true, branch.then);
    state_ = take(false, branch.otherwise);
    const bool both_go_on = state_ && then;
    merge(state_, then);
    if (!both_go_on) return;
    state_->domain = before.domain;
    state_->domain.is_exact &=
        labels_left_by(branch.then).empty() && labels_left_by(branch.otherwise).empty();
  }

  void visit_region(const Region& region) {
    Domain domain = state_->domain;
    visit(region.body);
    if (const auto left = leaving_.extract(region.label)) merge(state_, left.mapped());
    domain.is_exact &= std::ranges::all_of(labels_left_by(region.body),
                                           [&](LabelId label) { return label == region.label; });
    if (state_) state_->domain = std::move(domain);
  }

  void visit_loop(const Block& body) {
    forget(variables_set_in(body));
    state_->domain.is_exact = false;
    visit(body);
    state_.reset();
  }

  void enter(Counter counter) {
    for (Symbolic* limit : {&counter.begin, &counter.end}) {
      *limit = limit->is_plain() ? Symbolic::of(*limit->exact) : Symbolic{.bounds = limit->bounds};
    }
    const Polynomial value(counter.variable);
    if (counter.begin.exact) state_->domain.constraints.push_back({value - *counter.begin.exact});
    if (counter.end.exact) state_->domain.constraints.push_back({*counter.end.exact - value + -1});
    state_->domain.is_exact &= counter.begin.exact && counter.end.exact;
    state_->variables[counter.variable] = Symbolic::of(value);
    state_->domain.counters.push_back(std::move(counter));
  }

  // How an integer changes in one iteration.
  struct Change {
    std::optional<Induction> induction;
    // Estimates: of what is added, and of what is assigned outright. Without the first, nothing is known.
    std::vector<Polynomial> steps;
    std::vector<Polynomial> resets;
  };

  static Change change_of(VariableId variable, const State& head, const State& end) {
    const std::size_t level = head.domain.counters.size() - 1;
    const Polynomial start(unknown_start(variable, level));
    const auto is_unknown = [&](Atom atom) { return atom.position >= first_unknown * (level + 1); };
    const Symbolic& value = end.variables.at(variable);
    Change change{.steps = {Polynomial()}};
    std::vector<Polynomial> steps;
    for (const Polynomial& bound : value.bounds) {
      if (bound.has_atom(is_unknown) && (bound - start).has_atom(is_unknown)) return {};
      if (bound.has_atom(is_unknown)) add_bound(steps, bound - start);
      if (!bound.has_atom(is_unknown)) add_bound(change.resets, bound);
    }
    const std::size_t estimates = steps.size() + change.resets.size();
    steps = head.domain.bounds_of(steps, level);
    change.resets = head.domain.bounds_of(change.resets, level);
    if (estimates == 0 || steps.size() + change.resets.size() < estimates) return {};
    for (const Polynomial& step : steps) add_bound(change.steps, step);

    const auto varies = [&](const Polynomial& part) {
      return part.has_atom(is_unknown) || part.depends_on(head.domain.counters.back().variable);
    };
    if (value.exact && !value.may_wrap && !varies(*value.exact - start) &&
        std::ranges::none_of(value.provisos, varies))
      change.induction = {*value.exact - start, value.provisos};
    return change;
  }

  // Walks the body once with unknown values for what it carries round.
  std::map<VariableId, Change> find_changes(const Block& body, const VariableSet& carried) {
    std::map<VariableId, Change> changes;
    if (carried.empty() || state_->domain.counters.size() > deepest_induction) return changes;
    const Restore trial(is_trial_, true);
    const Restore leaving(leaving_, leaving_);
    const State head = *state_;
    for (const VariableId variable : carried)
      state_->variables[variable] =
          Symbolic::of(Polynomial(unknown_start(variable, head.domain.counters.size() - 1)));
    visit(body);
    for (const VariableId variable : carried) {
      if (state_) changes[variable] = change_of(variable, head, *state_);
    }
    state_ = head;
    return changes;
  }

  static std::vector<Polynomial> bounds_after(std::vector<Polynomial> starts, const Change& change,
                                              const std::vector<Polynomial>& iterations) {
    for (const Polynomial& reset : change.resets) add_bound(starts, reset);
    std::vector<Polynomial> bounds;
    for (const Polynomial& start : starts) {
      for (const Polynomial& step : change.steps) {
        if (step == Polynomial()) add_bound(bounds, start);
        if (step != Polynomial() && iterations.empty()) return {};
        for (const Polynomial& count : iterations) add_bound(bounds, start + step * count);
      }
    }
    return bounds;
  }

  // `iterations` of them have been done.
  static Symbolic advanced(const Symbolic& first, const Change& change, const Symbolic& iterations) {
    Symbolic value;
    if (change.induction && first.exact && !first.may_wrap && iterations.exact) {
      value = Symbolic::of(*first.exact + change.induction->step * *iterations.exact);
      for (const auto* provisos : {&first.provisos, &change.induction->provisos, &iterations.provisos})
        value.provisos.insert(value.provisos.end(), provisos->begin(), provisos->end());
    } else if (!first.bounds.empty()) {
      value.bounds = bounds_after(first.bounds, change, iterations.bounds);
    }
    return std::ranges::all_of(value.bounds, &Polynomial::is_small) ? value : Symbolic{};
  }

  static Symbolic distance(const Symbolic& begin, const Symbolic& end) {
    if (begin.exact && end.exact) return Symbolic::of(*end.exact - *begin.exact);
    Symbolic estimate;
    for (const Polynomial& bound : end.bounds)
      estimate.bounds.push_back(bound - begin.exact.value_or(Polynomial()));
    return estimate;
  }

  void visit_for(const Stmt& stmt, const For& loop) {
    State before = *state_;
    const std::size_t level = before.domain.counters.size();
    enter({loop.counter, value_of(loop.begin), value_of(loop.end)});
    const Counter counter = state_->domain.counters.back();
    const Domain inside = state_->domain;
    if (!is_trial_) found_.loops[&stmt] = inside;
    const bool may_leave = !labels_left_by(loop.body).empty();
    state_->domain.is_exact &= !may_leave;

    const VariableSet assigned = variables_set_in(loop.body);
    const Liveness liveness(loop.body, assigned);
    VariableSet carried;
    for (const VariableId variable : liveness.at_start_of(loop.body)) {
      if (assigned.contains(variable) && kernel_[variable].type == Type{Primitive::I64})
        carried.insert(variable);
    }
    forget(assigned);
    const std::map<VariableId, Change> changes = find_changes(loop.body, carried);
    const auto advance_all = [&](const Symbolic& iterations) {
      for (const auto& [variable, change] : changes)
        state_->variables[variable] =
            advanced(evaluator_.value_of(variable, before.variables), change, iterations);
    };
    advance_all(distance(counter.begin, Symbolic::of(Polynomial(loop.counter))));
    const auto leaving_before = std::exchange(leaving_, {});
    visit(loop.body);
    leave_loop(inside, leaving_before);

    Symbolic iterations = distance(counter.begin, counter.end);
    if (iterations.exact && iterations.exact->as_constant().value_or(-1) < 0)
      iterations.provisos = {*iterations.exact};
    state_ = before;
    state_->domain.is_exact &= !may_leave;
    forget(assigned);
    advance_all(iterations);
    for (const auto& [variable, change] : changes) {
      if (level == 0 && change.induction) found_.inductions[variable] = *change.induction;
    }
  }

  // What jumps out of a loop can no longer be told in terms of its counter.
  void leave_loop(const Domain& inside, const std::map<LabelId, std::optional<State>>& leaving_before) {
    const VariableId counter = inside.counters.back().variable;
    const auto has_counter = [&](const Polynomial& bound) { return bound.depends_on(counter); };
    for (auto& [label, state] : leaving_) {
      for (auto& [variable, value] : state.value().variables) {
        if (!value.root && std::ranges::none_of(value.bounds, has_counter) && value.provisos.empty())
          continue;
        if (!value.invariant) value = {.bounds = inside.bounds_of(value.bounds, inside.counters.size() - 1)};
      }
    }
    for (const auto& [label, state] : leaving_before) merge(leaving_[label], state);
  }

  Kernel& kernel_;
  References found_;
  SymbolicEvaluator evaluator_;
  std::optional<State> state_ = State{};
  std::map<LabelId, std::optional<State>> leaving_;
  bool is_trial_ = false;
};

}  // namespace

// A stride that is no constant is taken to be positive, as a pitch is.
std::vector<Polynomial> Domain::bounds_of(std::vector<Polynomial> bounds, std::size_t level) const {
  for (std::size_t at = counters.size(); at-- > level;) {
    const Counter& counter = counters[at];
    for (const Polynomial& bound : std::exchange(bounds, {})) {
      const Polynomial stride = bound.stride(counter.variable);
      const bool falls =
          std::ranges::all_of(stride.terms(), [](const auto& term) { return term.second < 0; });
      if (stride == Polynomial()) {
        add_bound(bounds, bound);
      } else if (falls && counter.begin.exact) {
        add_bound(bounds, bound.with(counter.variable, *counter.begin.exact));
      } else if (falls || counter.end.bounds.empty()) {
        return {};
      } else {
        for (const Polynomial& end : counter.end.bounds)
          add_bound(bounds, bound.with(counter.variable, end + -1));
      }
    }
  }
  return bounds;
}

bool Domain::has_counter(const Polynomial& polynomial) const {
  return std::ranges::any_of(counters,
                             [&](const Counter& counter) { return polynomial.depends_on(counter.variable); });
}

bool Reference::touches(ArrayId array) const { return std::ranges::count(origins, array) > 0; }

References find_references(Kernel& kernel, const Stmt& nest, const Block& entry) {
  return ReferenceFinder(kernel, nest, entry).finish();
}

}  // namespace percuda::ir
