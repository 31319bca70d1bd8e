#include "src/passes/slice.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "src/analysis/liveness.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

// The arrays whose elements this node reads.
std::vector<ArrayId> arrays_read_by(const Expr& expr) {
  std::vector<ArrayId> arrays;
  if (!expr.is(Op::Load) && !expr.as<Intrinsic>()) return arrays;
  for (const ExprPtr& operand : expr.operands) {
    if (const auto* type = std::get_if<ArrayType>(&operand->type))
      arrays.insert(arrays.end(), type->origins.begin(), type->origins.end());
  }
  return arrays;
}

class Slicer {
 public:
  Slicer(const Kernel& kernel, const std::set<ArrayId>& wanted) : kernel_(kernel), arrays_(wanted) {
    index(kernel.body, nullptr);
    for (std::size_t before = SIZE_MAX; before != kept_.size();) {
      before = kept_.size();
      for_each_stmt(kernel.body, [&](const Stmt& stmt) {
        if (!kept_.contains(&stmt) && is_needed(stmt)) keep(&stmt);
      });
    }
  }

  const std::set<ArrayId>& arrays() const { return arrays_; }

  Block sliced(const Block& block) const {
    Block result;
    for (const Stmt& stmt : block) {
      if (!kept_.contains(&stmt)) continue;
      std::vector<Block> inner;
      for_each_block(stmt, [&](const Block& own) { inner.push_back(sliced(own)); });
      auto next = inner.begin();
      for_each_block(result.emplace_back(stmt), [&](Block& own) { own = std::move(*next++); });
    }
    return result;
  }

 private:
  void index(const Block& block, const Stmt* parent) {
    for (const Stmt& stmt : block) {
      parents_[&stmt] = parent;
      if (const auto* region = stmt.as<Region>()) regions_[region->label] = &stmt;
      if (const auto* assign = stmt.as<Assign>()) assignments_.insert({assign->variable, &stmt});
      for_each_block(stmt, [&](const Block& inner) { index(inner, &stmt); });
    }
  }

  bool is_reached(const Stmt& stmt) const {
    const Stmt* const parent = parents_.at(&stmt);
    return !parent || kept_.contains(parent);
  }

  bool is_needed(const Stmt& stmt) const {
    const Stmt* const parent = parents_.at(&stmt);
    if (parent && parent->as<Update>() && kept_.contains(parent)) return true;
    if (const auto* assign = stmt.as<Assign>()) return variables_.contains(assign->variable);
    if (const auto* leave = stmt.as<Leave>()) return kept_.contains(regions_.at(leave->label));
    if (const auto* check = stmt.as<Check>()) return is_reached(stmt) && may_guard(stmt, check->condition);
    if (stmt.as<Store>() || stmt.as<Update>()) {
      return std::ranges::any_of(accesses_of(stmt).back().origins(),
                                 [&](ArrayId origin) { return arrays_.contains(origin); });
    }
    return stmt.as<Parallel>() || stmt.as<Perform>() || stmt.as<Call>();
  }

  // A check may be what ends a loop, keeps an operation safe, or bounds a variable's range.
  bool may_guard(const Stmt& check, const ExprPtr& condition) const {
    for (const Stmt* outer = parents_.at(&check); outer; outer = parents_.at(outer)) {
      if (outer->as<Loop>()) return true;
    }
    VariableSet seen;
    return bounds_needed_variable(*condition) || needs_no_more_data(condition, seen);
  }

  bool bounds_needed_variable(const Expr& expr) const {
    if (const auto* named = expr.as<Read>()) return variables_.contains(named->variable);
    return !expr.is(Op::Load) && !expr.is(Op::Select) &&
           std::ranges::any_of(expr.operands,
                               [&](const ExprPtr& operand) { return bounds_needed_variable(*operand); });
  }

  // An argument and its definedness count as one.
  bool is_read_anyway(ArrayId array) const {
    return std::ranges::any_of(arrays_, [&](ArrayId known) {
      return known == array || (kernel_[array].role == Array::Role::Definedness &&
                                kernel_[known].role == Array::Role::Argument &&
                                kernel_[known].argument == kernel_[array].argument);
    });
  }

  bool needs_no_more_data(const ExprPtr& root, VariableSet& seen) const {
    bool holds = true;
    for_each_node(root, [&](const ExprPtr& expr) {
      for (const ArrayId array : arrays_read_by(*expr)) holds &= is_read_anyway(array);
      const auto* named = expr->as<Read>();
      if (!named || variables_.contains(named->variable) || !seen.insert(named->variable).second) return;
      for (auto [at, end] = assignments_.equal_range(named->variable); holds && at != end; ++at)
        holds = is_reached(*at->second) && needs_no_more_data(at->second->as<Assign>()->value, seen);
    });
    return holds;
  }

  void keep(const Stmt* stmt) {
    for (; stmt && kept_.insert(stmt).second; stmt = parents_.at(stmt)) {
      for_each_node(*stmt, [&](const ExprPtr& expr) {
        if (const auto* named = expr->as<Read>()) variables_.insert(named->variable);
        for (const ArrayId array : arrays_read_by(*expr)) arrays_.insert(array);
      });
    }
  }

  const Kernel& kernel_;
  std::map<const Stmt*, const Stmt*> parents_;
  std::map<LabelId, const Stmt*> regions_;
  std::multimap<VariableId, const Stmt*> assignments_;
  std::set<const Stmt*> kept_;
  VariableSet variables_;     // Those that kept statements read.
  std::set<ArrayId> arrays_;  // Likewise, and the wanted ones.
};

}  // namespace

std::set<ArrayId> slice(Kernel& kernel, const std::set<ArrayId>& wanted) {
  // No message is shown, so the values that one would quote need not be computed.
  for_each_stmt(kernel.body, [](Stmt& stmt) {
    auto* check = stmt.as<Check>();
    if (!check) return;
    check->values.clear();
    check->fault = std::make_shared<const Fault>(Fault{check->fault->span, Code::Died, {""}});
  });
  const Slicer slicer(kernel, wanted);
  kernel.body = slicer.sliced(kernel.body);
  for (Array& array : kernel.arrays) array.written &= !array.comes_with_call();
  for (const Access& access : accesses_in(kernel.body)) {
    for (const ArrayId origin : access.origins()) kernel[origin].written |= !access.is_load;
  }
  return slicer.arrays();
}

}  // namespace percuda::ir
