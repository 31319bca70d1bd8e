#include "src/schedule/pace_loops.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/defer_checks.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

bool reads_just(const ir::ExprPtr& expr, ir::VariableId variable) {
  const auto* named = ir::without_exact_conversions(expr)->as<ir::Read>();
  return named && named->variable == variable;
}

bool adds_one(const ir::Assign& step) {
  const ir::Expr& sum = *ir::without_exact_conversions(step.value);
  return ir::is_integer(sum.type) && sum.is(ir::Op::Add) && reads_just(sum.operands[0], step.variable) &&
         sum.operands[1]->range == ir::Range::just(1);
}

bool may_change(const ir::ExprPtr& root, const ir::VariableSet& assigned) {
  bool changes = false;
  ir::for_each_node(root, [&](const ir::ExprPtr& expr) {
    changes |=
        expr->is(ir::Op::Load) || (expr->as<ir::Read>() && assigned.contains(expr->as<ir::Read>()->variable));
  });
  return changes;
}

// If `step` is all that changes its variable in the trip, adds one, and is tested by `stays` against what
// does not change: the first value that fails the test. Else null.
ir::ExprPtr end_of_count(const ir::Expr& stays, const ir::Assign& step, const ir::Block& trip) {
  const bool is_inclusive = stays.is(ir::Op::LessEqual);
  if ((!stays.is(ir::Op::Less) && !is_inclusive) || !adds_one(step)) return nullptr;
  std::ptrdiff_t steps = 0;
  ir::for_each_stmt(trip, [&](const ir::Stmt& stmt) {
    steps += std::ranges::count(ir::variables_set_by(stmt), step.variable);
  });
  const ir::ExprPtr& limit = stays.operands[1];
  const ir::Range ends{limit->range.least, limit->range.greatest + (is_inclusive ? 1 : 0)};
  if (steps != 1 || !ir::is_integer(limit->type) || !reads_just(stays.operands[0], step.variable) ||
      !ends.within(ir::range_of(step.value->type)) || may_change(limit, ir::variables_set_in(trip))) {
    return nullptr;
  }
  const ir::Primitive type = step.value->primitive();
  const ir::ExprPtr end = ir::convert(type, limit);
  return is_inclusive ? ir::with_range(ir::apply(ir::Op::Add, {end, ir::integer(type, 1)}), ends) : end;
}

using ir::ExprPtr;
using ir::Op;

constexpr int trips_of_stretch = ir::most_short_trips;
constexpr int heaviest_paced_trip = 100;

bool is_light(const ir::Block& trip) {
  return !ir::has_loops(trip) && weight_of(trip) <= heaviest_paced_trip;
}

// A lighter trip gets a longer stretch, which takes no more time.
int longest_stretch_of(const ir::Block& trip) {
  return trips_of_stretch * heaviest_paced_trip / std::max(weight_of(trip), heaviest_paced_trip / 4);
}

// Takes apart `first && rest`. The rest is null if there is only one test.
std::pair<ExprPtr, ExprPtr> first_and_rest(const ExprPtr& tests) {
  if (!tests->is(Op::And)) return {tests, nullptr};
  const auto [first, rest] = first_and_rest(tests->operands[0]);
  return {first, rest ? ir::apply(Op::And, {rest, tests->operands[1]}) : tests->operands[1]};
}

// `while ($i < $n && ...) { ...; $i++ }`.
struct Count {
  ExprPtr next;
  ExprPtr end;
  ExprPtr other_tests;  // May be null.
};

std::optional<Count> count_of(const ir::Loop& loop) {
  if (loop.body.size() < 2 || !ir::conditional_exit(loop.body.front())) return std::nullopt;
  const auto [first, rest] = first_and_rest(ir::apply(Op::Not, {loop.body.front().as<ir::If>()->condition}));
  for (const ir::Stmt& stmt : loop.body) {
    const auto* step = stmt.as<ir::Assign>();
    if (const ExprPtr end = step ? end_of_count(*first, *step, loop.body) : nullptr)
      return Count{ir::without_exact_conversions(first->operands[0]), end, rest};
  }
  return std::nullopt;
}

class Pacer {
 public:
  explicit Pacer(ir::Kernel& kernel) : kernel_(kernel), labels_(ir::first_free_label(kernel.body)) {}

  void pace(ir::Stmt stmt, ir::Block& out) {
    if (auto* counted = stmt.as<ir::For>(); counted && is_light(counted->body))
      return pace(*counted, stmt.span, out);
    if (auto* loop = stmt.as<ir::Loop>(); loop && is_light(loop->body)) pace(*loop, stmt.span);
    out.push_back(std::move(stmt));
  }

 private:
  // Null if the distance might not fit its type.
  static ExprPtr trips_between(const ExprPtr& next, const ExprPtr& end, int most_trips = trips_of_stretch) {
    const ir::Range distance{0, end->range.greatest - next->range.least};
    if (distance.greatest <= trips_of_stretch || !distance.within(ir::range_of(end->type))) return nullptr;
    const ExprPtr left = ir::with_range(ir::apply(Op::Subtract, {end, next}), distance);
    const ExprPtr most = ir::integer(end->primitive(), most_trips);
    return ir::with_range(ir::apply(Op::Select, {ir::apply(Op::Less, {left, most}), left, most}),
                          {0, most_trips});
  }

  // As many trips as a stretch has, or as are left. There is one at least.
  ir::Block stretch(const ExprPtr& next, const ExprPtr& end, ir::Block trip, Span span) {
    const ir::VariableId count = ir::add_variable(kernel_, "stretch", end->type);
    const ir::For counted{ir::add_variable(kernel_, "step", end->type), ir::integer(end->primitive(), 0),
                          ir::with_range(ir::read(kernel_, count), {1, trips_of_stretch}), std::move(trip)};
    return {{span, ir::Assign{count, trips_between(next, end)}}, {span, counted}};
  }

  void pace(ir::For& loop, Span span, ir::Block& out) {
    if (!trips_between(loop.begin, loop.end)) return out.push_back({span, std::move(loop)});
    const ir::VariableId next = ir::add_variable(kernel_, "next", loop.end->type);
    const ExprPtr current = ir::with_range(
        ir::read(kernel_, next),
        {loop.begin->range.least, std::max(loop.begin->range.greatest, loop.end->range.greatest)});
    const ExprPtr following =
        ir::with_range(ir::apply(Op::Add, {current, ir::integer(loop.end->primitive(), 1)}), current->range);
    ir::Block trip{{span, ir::Assign{loop.counter, current}}, {span, ir::Assign{next, following}}};
    ir::append(trip, std::move(loop.body));
    const auto exit = static_cast<ir::LabelId>(labels_++);
    out.push_back({span, ir::Assign{next, loop.begin}});
    ir::Block round{leave_unless(ir::apply(Op::Less, {current, loop.end}), exit, span)};
    ir::append(round, stretch(current, loop.end, std::move(trip), span));
    out.push_back({span, ir::Region{exit, {{span, ir::Loop{std::move(round)}}}}});
  }

  void pace(ir::Loop& loop, Span span) {
    const std::optional<Count> count = count_of(loop);
    if (!count) return;
    const auto& [next, end, rest] = *count;
    const ExprPtr trips = trips_between(next, end, longest_stretch_of(loop.body));
    if (!trips) return;
    // The stretch is the loop as it was, but for its end, so that its trips cost what they did.
    const ir::VariableId stop = ir::add_variable(kernel_, "stop", end->type);
    const ExprPtr goes_on = ir::apply(Op::Less, {next, ir::read(kernel_, stop)});
    const auto pause = static_cast<ir::LabelId>(labels_++);
    ir::Loop short_loop{loop.body, true};
    short_loop.body.front() = leave_unless(rest ? ir::apply(Op::And, {goes_on, rest}) : goes_on, pause, span);
    loop.body.resize(1);
    loop.body.push_back({span, ir::Assign{stop, ir::apply(Op::Add, {next, trips})}});
    loop.body.push_back({span, ir::Region{pause, {{span, std::move(short_loop)}}}});
  }

  ir::Kernel& kernel_;
  std::uint32_t labels_;
};

}  // namespace

bool may_outlast_error(const ir::Kernel& kernel) {
  bool may_die = false;
  bool may_never_end = false;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& outer) {
    const auto* nest = outer.as<ir::Parallel>();
    if (!nest) return;
    ir::for_each_stmt(nest->body, [&](const ir::Stmt& stmt) {
      if (const auto* check = stmt.as<ir::Check>()) may_die |= check->fault->guess == Guess::None;
      if (const auto* loop = stmt.as<ir::Loop>()) may_never_end |= !count_of(*loop);
    });
  });
  return may_die && may_never_end;
}

void pace_loops(ir::Kernel& kernel) {
  Pacer pacer(kernel);
  ir::for_each_stmt(kernel.body, [&](ir::Stmt& stmt) {
    if (auto* nest = stmt.as<ir::Parallel>())
      ir::rewrite_statements(nest->body,
                             [&](ir::Stmt inner, ir::Block& out) { pacer.pace(std::move(inner), out); });
  });
}

}  // namespace percuda::schedule
