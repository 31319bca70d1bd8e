#include "src/schedule/demands.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/count_loops.hpp"
#include "src/schedule/inspect.hpp"
#include "src/schedule/straighten.hpp"

namespace percuda::schedule {
namespace {

class DemandCounter {
 public:
  DemandCounter(const ir::Kernel& kernel, const ir::CallShape& call)
      : kernel_(kernel), values_(kernel, call) {
    for (const ir::Input& input : kernel.inputs) inputs_.insert(input.variable);
  }

  Demands count() {
    visit(kernel_.body, 1);
    Demands demands{.operations = is_known_ ? std::optional(operations_) : std::nullopt};
    for (const auto& [use, times] : accesses_) {
      const auto size = static_cast<double>(values_.size_of(use.first));
      demands.bytes += (is_known_ ? std::min(size, times) : size) *
                       static_cast<double>(info(kernel_[use.first].storage).bytes);
    }
    return demands;
  }

 private:
  void visit(const ir::Block& block, double times) {
    for (const ir::Stmt& stmt : block) {
      ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) {
        (expr->type == ir::Type{ir::Primitive::F32} ? operations_.of_floats : operations_.of_doubles) +=
            times * cost_of(*expr);
        if (expr->is(ir::Op::Load)) note(*expr->operands[0], false, times);
      });
      if (const auto* store = stmt.as<ir::Store>()) note(*store->array, true, times);
      if (const auto* update = stmt.as<ir::Update>()) note(*update->array, true, times);
      const double inner_times = times * trips_of(stmt);
      ir::for_each_block(stmt, [&](const ir::Block& inner) { visit(inner, inner_times); });
    }
  }

  void note(const ir::Expr& row, bool is_store, double times) {
    for (const ir::ArrayId origin : row.array_type().origins) {
      if (kernel_[origin].comes_with_call()) accesses_[{origin, is_store}] += times;
    }
  }

  int cost_of(const ir::Expr& expr) const {
    if (!ir::is_fraction(expr.type)) return 0;
    if (expr.is(ir::Op::Add) || expr.is(ir::Op::Subtract)) {
      return std::ranges::any_of(expr.operands, [&](const ir::ExprPtr& term) { return may_fuse(*term); }) ? 0
                                                                                                          : 1;
    }
    return expr.is(ir::Op::Multiply) || expr.is(ir::Op::Divide) || expr.is(ir::Op::Power) ||
                   expr.as<ir::CallBuiltin>()
               ? 1
               : 0;
  }

  bool may_fuse(const ir::Expr& term) const {
    const auto is_float = [](const ir::ExprPtr& factor) {
      return factor->is(ir::Op::Convert) && factor->operands[0]->type == ir::Type{ir::Primitive::F32};
    };
    return term.is(ir::Op::Multiply) &&
           (kernel_.allows_contraction || std::ranges::all_of(term.operands, is_float));
  }

  double trips_of(const ir::Stmt& stmt) {
    double trips = 1;
    if (const auto* grid = stmt.as<ir::Parallel>()) {
      is_known_ &= grid->axes.size() <= values_.call().grid.size();  // A nest in serial code has its own.
      for (std::size_t axis = 0; axis < std::min(grid->axes.size(), values_.call().grid.size()); ++axis)
        trips *= static_cast<double>(values_.call().grid[axis]);
    } else if (const auto* loop = stmt.as<ir::For>()) {
      const std::optional<Polynomial> begin = polynomial_of(kernel_, inputs_, *loop->begin);
      const std::optional<Polynomial> end = polynomial_of(kernel_, inputs_, *loop->end);
      is_known_ &= begin && end && !has_way_out(loop->body);
      if (is_known_) trips = std::max(0.0, static_cast<double>(values_.of(*end - *begin)));
    }
    is_known_ &= !stmt.as<ir::Loop>();
    return trips;
  }

  const ir::Kernel& kernel_;
  Values values_;
  ir::VariableSet inputs_;
  Operations operations_;
  std::map<std::pair<ir::ArrayId, bool>, double> accesses_;  // By array, and whether they store.
  bool is_known_ = true;
};

}  // namespace

Demands demands_of(ir::Kernel kernel, const ir::CallShape& call) {
  if (is_schedulable(kernel)) {
    ir::count_loops(kernel);
    straighten(kernel);
  }
  return DemandCounter(kernel, call).count();
}

}  // namespace percuda::schedule
