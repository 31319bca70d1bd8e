// A serial loop around parallel ones, as one kernel that a GPU can run from start to end.

#include <algorithm>
#include <utility>

#include "src/loops/flow.hpp"
#include "src/loops/proof.hpp"

namespace percuda::loops {
namespace {

class TimeLoopPlanner {
 public:
  TimeLoopPlanner(const std::function<const Plan*(const Stmt&)>& plan_of, Names& names)
      : plan_of_(plan_of), names_(names) {}

  Plan run(const Stmt& stmt, const Variables& live) && {
    plan_.span = loop_in(stmt)->span;
    plan_.cell = {stmt};
    body() = with_nests(*core::blocks_of(*loop_in(stmt)).front());
    if (nests_ == 0 || !labels_left_by(plan_.cell).empty()) throw StaysSerial{};
    find_swaps(body());
    const Variables assigned = assigned_in(plan_.cell);
    trace();
    hand_back(assigned, live);
    return std::move(plan_);
  }

 private:
  Block with_nests(const Block& block) {
    Block made;
    for (const Stmt& stmt : block) {
      if (const Plan* inner = plan_of_(stmt)) {
        append(made, nest_for(*inner));
        continue;
      }
      // Every thread runs the serial code, so it may do no more than work on scalars and read elements.
      const bool is_scalar = !stmt.as<core::Store>() && !stmt.as<core::Edit>() && !stmt.as<core::Call>() &&
                             !stmt.as<core::Print>();
      core::for_each_node(stmt, [](const Expr& node) {
        if (node.as<core::NewArray>() || node.is(Form::Entry) || node.is(Form::Exists)) throw StaysSerial{};
      });
      if (!is_scalar) throw StaysSerial{};
      made.push_back(stmt);
      const std::vector<const Block*> given = core::blocks_of(stmt);
      for (std::size_t at = 0; at < given.size(); ++at) *blocks_in(made.back())[at] = with_nests(*given[at]);
    }
    return made;
  }

  Block nest_for(const Plan& inner) {
    if (!inner.is_simple() || !inner.shared.empty()) throw StaysSerial{};
    ++nests_;
    const Span span = inner.span;
    Block before = with_nests(inner.preamble);
    core::Nest nest{{}, {}};
    for (const Course& course : inner.courses) {
      const Range& range = course.range;
      const bool counts_up = range.test == Operator::Less || range.test == Operator::LessEqual;
      if (!is_integer(*range.step, 1) || !counts_up) throw StaysSerial{};
      const ExprPtr distance = apply(Operator::Subtract, {range.limit, range.first});
      for (const ExprPtr& whole : {range.first, range.test == Operator::Less ? distance : integer(0)}) {
        if (as_whole(core::constant_number(*whole))) continue;
        before.push_back(
            when(apply(Operator::NotEqual, {apply(Operator::Int, {whole}), whole}), {give_up(span)}, span));
      }
      nest.axes.push_back(
          {inner.axes[course.axis].number, plus(distance, integer(range.test == Operator::Less ? 0 : 1))});
    }

    std::map<VariableId, VariableId> privates;
    const Variables exposed = flow_of(inner.cell).exposed;
    for (const VariableId variable : assigned_in(inner.cell)) {
      privates[variable] = names_.declare(names_.kernel()[variable].name);
      if (exposed.contains(variable)) nest.body.push_back(assign(privates[variable], read(variable), span));
    }
    Block cell = inner.cell;
    rename(cell, privates);
    append(nest.body, std::move(cell));

    Block after;
    for (const Reduction& reduction : inner.reductions) {
      if (reduction.use_integer || reduction.combiner >= Combiner::BitAnd) throw StaysSerial{};
      const ExprPtr start = read(reduction.variable);
      before.push_back(when(apply(Operator::NotEqual, {start, start}), {give_up(span)}, span));
      const ExprPtr total = element(read(reduction.total), integer(0));
      before.push_back(
          {span, core::Store{total, apply(Operator::Add, {read(reduction.variable), integer(0)})}});
      after.push_back(assign(reduction.variable, apply(Operator::Add, {total, integer(0)}), span));
      plan_.reductions.push_back(reduction);
    }
    before.push_back({span, std::move(nest)});
    append(before, std::move(after));
    return before;
  }

  // Variables that trade their arrays at the top level of the body, and have the same ones among them at its
  // end.
  void find_swaps(const Block& body) {
    const Footprint trip = find_footprint(body, names_);
    const Variables assigned = assigned_in(body);
    Variables swapped;
    for (const Touch& touch : trip.touches) swapped.insert(touch.path.root);
    swapped.insert(trip.measured.begin(), trip.measured.end());
    std::erase_if(swapped, [&](VariableId array) { return !assigned.contains(array); });
    if (swapped.empty()) return;

    Variables sources;
    for (Variables pending = swapped; !pending.empty();) {
      const auto found = trip.last_values.find(pending.extract(pending.begin()).value());
      const std::optional<VariableId> source =
          found == trip.last_values.end() ? std::nullopt : variable_of(*found->second);
      if (!source || is_symbol(*source) || !sources.insert(*source).second) throw StaysSerial{};
      if (swapped.insert(*source).second) pending.insert(*source);
    }
    for (const VariableId array : swapped)
      plan_.swaps.push_back({array, names_.declare("@holder"), names_.declare()});
  }

  static bool is_trade(const Stmt& stmt, Variables& holders) {
    const auto* copy = stmt.as<core::Assign>();
    const std::optional<VariableId> source = copy ? variable_of(*copy->value) : std::nullopt;
    if (!source || !holders.contains(*source)) return false;
    holders.insert(copy->variable);
    return true;
  }

  Block& body() {
    Stmt& outermost = plan_.cell.back();
    return *blocks_in(outermost.as<core::Region>() ? blocks_in(outermost).front()->front() : outermost)
                .front();
  }

  // The arrays that are swapped differ and have one shape, so every step looks like the first. Each step
  // starts by giving the variables their first arrays again, under names that the loop does not change.
  void trace() {
    const Block original = body();
    std::map<VariableId, VariableId> inside;
    Block start;
    for (const Plan::Swap& swap : plan_.swaps) {
      inside[swap.variable] = names_.declare(names_.kernel()[swap.variable].name);
      start.push_back(assign(inside[swap.variable], read(swap.variable), plan_.span));
    }
    rename(body(), inside);
    // After the test of a counted loop, which must stay first.
    const bool tests_first = !body().empty() && body().front().as<core::If>() &&
                             std::ranges::none_of(inside, [&](const auto& one) {
                               return read_in({body().front()}).contains(one.second);
                             });
    body().insert(body().begin() + (tests_first ? 1 : 0), start.begin(), start.end());
    plan_.footprint = find_footprint(plan_.cell, names_);
    for (const Plan::Swap& swap : plan_.swaps) plan_.footprint.written.insert(swap.variable);
    body() = original;
  }

  // Beside each variable that holds a swapped array goes a number that says which.
  void follow_swaps(Block& before, Block& after) {
    Variables holders;
    std::map<VariableId, VariableId> numbers;
    const auto number_for = [&](VariableId holder) {
      return numbers.try_emplace(holder, names_.declare()).first->second;
    };
    for (const Plan::Swap& swap : plan_.swaps) {
      before.push_back(
          assign(number_for(swap.variable), integer(static_cast<Int128>(holders.size())), plan_.span));
      after.push_back(store_in_slot(swap.holder, read(number_for(swap.variable)), plan_.span));
      holders.insert(swap.variable);
    }
    Block rest;
    for (Stmt& stmt : std::exchange(body(), {})) {
      if (is_trade(stmt, holders)) {
        const core::Assign& copy = *stmt.as<core::Assign>();
        body().push_back(
            assign(number_for(copy.variable), read(number_for(*variable_of(*copy.value))), stmt.span));
      } else {
        rest.push_back(stmt);
      }
      body().push_back(std::move(stmt));
    }
    const Variables others = assigned_in(rest);
    if (std::ranges::any_of(holders, [&](VariableId holder) { return others.contains(holder); }))
      throw StaysSerial{};
  }

  void hand_back(const Variables& assigned, const Variables& live) {
    Block before;
    Block after;
    follow_swaps(before, after);
    for (const VariableId variable : assigned) {
      if (!live.contains(variable) || std::ranges::count(plan_.swaps, variable, &Plan::Swap::variable) > 0)
        continue;
      // A helper's result has no value before the loop.
      if (!names_.has_name(variable)) throw StaysSerial{};
      plan_.outputs.push_back({variable, names_.declare("@result")});
      after.push_back(store_in_slot(plan_.outputs.back().array, read(variable), plan_.span));
    }
    plan_.cell.insert(plan_.cell.begin(), before.begin(), before.end());
    append(plan_.cell, std::move(after));
  }

  const std::function<const Plan*(const Stmt&)>& plan_of_;
  Names& names_;
  Plan plan_;
  int nests_ = 0;
};

}  // namespace

std::optional<Plan> plan_time_loop(const Stmt& loop, const Variables& live,
                                   const std::function<const Plan*(const Stmt&)>& plan_of, Names& names,
                                   const Sampler& sampler) {
  try {
    Plan plan = TimeLoopPlanner(plan_of, names).run(loop, live);
    const bool may_pass = std::ranges::any_of(sampler.try_out(plan), &Sampler::Trial::empty);
    return may_pass ? std::optional(std::move(plan)) : std::nullopt;
  } catch (const StaysSerial&) {
    return std::nullopt;
  }
}

}  // namespace percuda::loops
