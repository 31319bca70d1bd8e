#include "src/analysis/work.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

using Estimate = std::optional<double>;

constexpr double usual_trips = 16;
constexpr double operations_of_division = 8;
constexpr double operations_of_function = 32;

Estimate estimate_of(Op op, double left, double right) {
  switch (op) {
    case Op::Add:
    case Op::WrapAdd: return left + right;
    case Op::Subtract:
    case Op::WrapSubtract: return left - right;
    case Op::Multiply:
    case Op::WrapMultiply: return left * right;
    case Op::Quotient:
    case Op::WholeRatio: return right == 0 ? Estimate{} : std::trunc(left / right);
    case Op::Ratio:
    case Op::Divide: return right == 0 ? Estimate{} : left / right;
    case Op::Modulo: return right == 0 ? Estimate{} : left - right * std::floor(left / right);
    case Op::ShiftLeft: return left * std::exp2(right);
    case Op::ShiftRight: return std::floor(left / std::exp2(right));
    case Op::Less: return left < right;
    case Op::LessEqual: return left <= right;
    case Op::Negate: return -left;
    case Op::Not: return left == 0;
    case Op::Convert:
    case Op::Truncate: return left;
    default: return std::nullopt;
  }
}

void count_node(const Expr& node, bool is_in_check, Work& work) {
  const auto* called = node.as<CallBuiltin>();
  const bool divides =
      node.is(Op::Divide) || node.is(Op::Ratio) || (called && called->builtin->c_name == "sqrt");
  const double operations = divides                        ? operations_of_division
                            : called || node.is(Op::Power) ? operations_of_function
                                                           : 1;
  work.operations += operations;
  const bool is_free = node.operands.empty() || node.as<Extent>() || node.is(Op::Convert) ||
                       node.is(Op::Row) || node.is(Op::FromEnd) || node.is(Op::InBounds);
  if (is_in_check || is_free) return;
  work.instructions += operations;
  if (node.is(Op::Load) || node.is(Intrinsic::IntegerAt) || node.is(Intrinsic::FractionAt) ||
      node.is(Intrinsic::BoxedAt)) {
    ++work.accesses;
  } else if (node.type == Type{Primitive::F64} && !node.is(Op::Select)) {
    work.double_instructions += operations;
  }
}

class WorkEstimator {
 public:
  WorkEstimator(const Kernel& kernel, const CallShape& call, double unknown_extent,
                const std::function<void(const LoopWork&)>& show)
      : call_(call),
        unknown_extent_(unknown_extent),
        show_(show),
        may_reorder_(kernel.allows_contraction),
        values_(kernel.variables.size()),
        visits_(values_.size()) {
    for (std::size_t at = 0; at < kernel.inputs.size(); ++at) {
      if (call.inputs[at]) values_[index_of(kernel.inputs[at].variable)] = call.inputs[at]->as_double();
    }
  }

  double guessed_loops() const { return guessed_loops_; }

  Work work_of(const Block& block, double visits, int depth) {
    Work work;
    for (const Stmt& stmt : block) {
      if (const auto* assign = stmt.as<Assign>()) set(assign->variable, value_of(*assign->value), visits);
      work.add(work_of_one(stmt));
      const double trips = trips_of(stmt);
      if (stmt.as<Parallel>()) work.add({.nests = 1, .cells = trips});
      if (const auto* perform = stmt.as<Perform>()) follow_length(*perform, visits);
      Work within;
      const bool is_loop = stmt.as<For>() || stmt.as<Loop>();
      for_each_block(stmt, [&](const Block& inner) {
        within.add(work_of(inner, visits * trips, depth + (is_loop ? 1 : 0)), trips);
      });
      if (show_ && is_loop) show_({stmt.span, depth, visits, trips, within});
      if (const auto* nest = stmt.as<Parallel>()) describe_nest(*nest, within);
      work.add(within);
    }
    return work;
  }

 private:
  void describe_nest(const Parallel& nest, Work& work) const {
    bool is_flat = true;
    bool is_ordered = false;
    for_each_stmt(nest.body, [&](const Stmt& stmt) {
      const auto* update = stmt.as<Update>();
      is_ordered |= update && !may_reorder_ && is_fraction(update->value->type) &&
                    (update->combiner == Combiner::Sum || update->combiner == Combiner::Product);
      is_flat &= !stmt.as<For>() && !stmt.as<Loop>() && !stmt.as<Parallel>() &&
                 (!update || update->index->as<Constant>());
      for_each_node(
          stmt, [&](const ExprPtr& node) { is_flat &= !node->as<CallBuiltin>() && !node->is(Op::Power); });
    });
    if (is_flat) work.flat_instructions = work.instructions;
    if (is_ordered && work.nests == 0) ++work.ordered_sums;
  }

  void set(VariableId variable, Estimate value, double visits) {
    values_[index_of(variable)] = value;
    visits_[index_of(variable)] = visits;
  }

  void follow_length(const Perform& perform, double visits) {
    const std::vector<ExprPtr>& operands = perform.operands;
    if (perform.routine == Routine::NewList) set(perform.result.value(), value_of(*operands[2]), visits);
    if (operands.empty() || !operands[0]->as<Read>()) return;
    const std::size_t list = index_of(operands[0]->as<Read>()->variable);
    Estimate& length = values_[list];
    const auto given = [&](std::size_t at) { return value_of(*operands[at]).value_or(0); };
    if (length && perform.routine == Routine::Add) *length += visits / std::max(visits_[list], 1.0);
    if (length && perform.routine == Routine::Reach) length = std::max(*length, 2 * given(1));
    if (length && perform.routine == Routine::Repeat) *length *= given(1);
    if (length && perform.routine == Routine::Splice) *length += given(3) - given(2);
  }

  Estimate value_of(const Expr& expr) const {
    if (const auto* named = expr.as<Read>()) return values_[index_of(named->variable)];
    if (const auto* known = expr.as<Constant>()) return known->value.as_double();
    if (const auto* extent = expr.as<Extent>()) {
      const ArrayType& array = expr.operands[0]->array_type();
      const std::span<const std::int64_t> shape = call_.shapes[index_of(array.origins.front())];
      return std::ssize(shape) < array.rank ? Estimate{}
                                            : static_cast<double>(shape.last(array.rank)[extent->axis]);
    }
    if (expr.is(Intrinsic::Length) || expr.is(Intrinsic::ListAt)) return value_of(*expr.operands[0]);
    // A test that is not followed mostly guards against what does not happen.
    if (expr.is(Op::Select)) return value_of(*expr.operands[value_of(*expr.operands[0]) == 0 ? 2 : 1]);
    const Estimate left = expr.as<Op>() ? value_of(*expr.operands.front()) : Estimate{};
    const Estimate right = left && expr.operands.size() > 1 ? value_of(*expr.operands.back()) : left;
    return right ? estimate_of(*expr.as<Op>(), *left, *right) : Estimate{};
  }

  double count(VariableId counter, Estimate begin, Estimate end, double otherwise) {
    guessed_loops_ += begin && end ? 0 : 1;
    const double trips = begin && end ? std::max(*end - *begin, 0.0) : otherwise;
    values_[index_of(counter)] = begin ? *begin + std::floor(trips / 2) : Estimate{};
    return trips;
  }

  // From a test of a variable that goes in steps, as in `while ($i < $n && ...)`.
  double trips_of(const Loop& loop) {
    Estimate trips;
    for (const Stmt& step : loop.body) {
      const auto* assign = step.as<Assign>();
      const Estimate first = assign ? values_[index_of(assign->variable)] : Estimate{};
      const Estimate next = first ? value_of(*assign->value) : Estimate{};
      const Estimate limit = next ? limit_of(assign->variable, loop) : Estimate{};
      if (!limit || *next == *first) continue;
      const Expr& change = *without_exact_conversions(assign->value);
      const bool adds = change.is(Op::Add) || change.is(Op::Subtract) || change.is(Op::WrapAdd) ||
                        change.is(Op::WrapSubtract);
      if (adds) trips = count(assign->variable, 0, (*limit - *first) / (*next - *first), 0);
      values_[index_of(assign->variable)] = (*first + *limit) / 2;
    }
    guessed_loops_ += trips ? 0 : 1;
    return std::max(trips.value_or(usual_trips), 1.0);
  }

  Estimate limit_of(VariableId variable, const Loop& loop) const {
    Estimate limit;
    for (const Stmt& test : loop.body) {
      if (!test.as<If>()) continue;
      for_each_node(test, [&](const ExprPtr& node) {
        for (std::size_t side = 0; side < 2 && !limit && (node->is(Op::Less) || node->is(Op::LessEqual));
             ++side) {
          const auto* named = without_exact_conversions(node->operands[side])->as<Read>();
          if (named && named->variable == variable) limit = value_of(*node->operands[1 - side]);
        }
      });
    }
    return limit;
  }

  double trips_of(const Stmt& stmt) {
    if (const auto* counted = stmt.as<For>()) {
      const bool is_endless = counted->end->range == Range::just(INT64_MAX);
      return count(counted->counter, value_of(*counted->begin),
                   is_endless ? Estimate{} : value_of(*counted->end), usual_trips);
    }
    if (const auto* loop = stmt.as<Loop>()) return trips_of(*loop);
    double cells = 1;
    for (std::size_t at = 0; stmt.as<Parallel>() && at < stmt.as<Parallel>()->axes.size(); ++at) {
      const Parallel::Axis& axis = stmt.as<Parallel>()->axes[at];
      cells *= count(axis.counter, 0, value_of(*axis.extent), at == 0 ? unknown_extent_ : usual_trips);
    }
    return cells;
  }

  const CallShape& call_;
  double unknown_extent_;
  const std::function<void(const LoopWork&)>& show_;
  bool may_reorder_;
  double guessed_loops_ = 0;
  std::vector<Estimate> values_;  // By variable.
  std::vector<double> visits_;    // Of the statement that set each.
};

}  // namespace

void Work::add(const Work& other, double times) {
  operations += times * other.operations;
  instructions += times * other.instructions;
  double_instructions += times * other.double_instructions;
  accesses += times * other.accesses;
  nests += times * other.nests;
  cells += times * other.cells;
  ordered_sums += times * other.ordered_sums;
  flat_instructions += times * other.flat_instructions;
}

Work with_longer_cells(Work work, double factor) {
  for (double* const count : {&work.operations, &work.instructions, &work.double_instructions, &work.accesses,
                              &work.flat_instructions})
    *count *= factor;
  return work;
}

Work estimate_work(const Kernel& kernel, const CallShape& call, double unknown_extent,
                   const std::function<void(const LoopWork&)>& show) {
  WorkEstimator estimator(kernel, call, unknown_extent, show);
  Work work = estimator.work_of(kernel.body, 1, 0);
  work.guessed_loops = estimator.guessed_loops();
  return work;
}

Work work_of_one(const Stmt& stmt) {
  Work work;
  for_each_node(stmt, [&](const ExprPtr& node) { count_node(*node, stmt.as<Check>() != nullptr, work); });
  if (stmt.as<Store>() || stmt.as<Update>()) work.add({.instructions = 1, .accesses = 1});
  return work;
}

bool has_open_ended_loop(const Kernel& kernel) {
  bool found = false;
  for_each_stmt(kernel.body, [&](const Stmt& stmt) { found |= stmt.as<Loop>() != nullptr; });
  return found;
}

}  // namespace percuda::ir
