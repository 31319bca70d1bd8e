#include "src/analysis/work.hpp"

#include <algorithm>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

class WorkEstimator {
 public:
  WorkEstimator(const Kernel& kernel, const CallShape& call) : call_(call), sizes_(kernel.variables.size()) {
    for (std::size_t at = 0; at < kernel.inputs.size(); ++at) {
      sizes_[index_of(kernel.inputs[at].variable)] = call.inputs[at].value_or(Number{}).as_double();
    }
  }

  double work_of(const Block& block) {
    double work = 0;
    for (const Stmt& stmt : block) {
      if (const auto* assign = stmt.as<Assign>()) {
        sizes_[index_of(assign->variable)] = size_of(*assign->value);
      }
      for_each_node(stmt, [&](const ExprPtr&) { ++work; });
      const double trips = trips_of(stmt);
      for_each_block(stmt, [&](const Block& inner) { work += trips * work_of(inner); });
    }
    return work;
  }

 private:
  // A loop whose end depends on the data alone.
  static constexpr double usual_trips = 16;

  double size_of(const Expr& expr) const {
    if (const auto* named = expr.as<Read>()) return sizes_[index_of(named->variable)];
    if (const auto* known = expr.as<Constant>()) return is_integer(expr.type) ? known->value.as_double() : 0;
    if (const auto* extent = expr.as<Extent>()) {
      const ArrayType& array = expr.operands[0]->array_type();
      const std::span<const std::int64_t> shape = call_.shapes[index_of(array.origins.front())];
      return static_cast<double>(shape.last(array.rank)[extent->axis]);
    }
    // As in rounding up to whole blocks or tiles.
    if (expr.is(Op::Quotient) && expr.operands[1]->as<Constant>()) {
      return size_of(*expr.operands[0]) / std::max(1.0, size_of(*expr.operands[1]));
    }
    if (expr.is(Op::Multiply) && expr.operands[0]->is(Op::Quotient)) {
      return size_of(*expr.operands[0]) * size_of(*expr.operands[1]);
    }
    const bool passes_size_on = expr.is(Op::Add) || expr.is(Op::Subtract) || expr.is(Op::Multiply) ||
                                expr.is(Op::Convert) || expr.is(Op::Less) || expr.is(Op::LessEqual) ||
                                expr.is(Op::Not) || expr.is(Op::And);
    double largest = 0;
    for (const ExprPtr& operand : expr.operands) {
      largest = std::max(largest, passes_size_on ? size_of(*operand) : 0);
    }
    return largest;
  }

  double trips_of(const Stmt& stmt) {
    double trips = 1;
    if (const auto* nest = stmt.as<Parallel>()) {
      for (const Parallel::Axis& axis : nest->axes) {
        trips *= sizes_[index_of(axis.counter)] = size_of(*axis.extent);
      }
    } else if (const auto* counted = stmt.as<For>()) {
      trips = sizes_[index_of(counted->counter)] = size_of(*counted->end);
      if (!counted->end->as<Constant>() && trips <= 1) trips = usual_trips;
    } else if (const auto* loop = stmt.as<Loop>()) {
      trips = usual_trips;
      for (const Stmt& inner : loop->body) {
        if (const auto* test = inner.as<If>()) trips = std::max(trips, size_of(*test->condition));
      }
    }
    return trips;
  }

  const CallShape& call_;
  std::vector<double> sizes_;  // By variable.
};

}  // namespace

double estimate_work(const Kernel& kernel, const CallShape& call) {
  return WorkEstimator(kernel, call).work_of(kernel.body);
}

}  // namespace percuda::ir
