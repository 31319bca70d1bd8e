#include "src/analysis/dependents.hpp"

#include <algorithm>
#include <utility>

#include "src/ir/walk.hpp"

namespace percuda::ir {

Dependents::Dependents(const Kernel& kernel, const Block& block, Sources sources)
    : kernel_(kernel), block_(block), found_(std::move(sources)) {
  for (std::size_t known = SIZE_MAX; std::exchange(known, statements_.size()) != statements_.size();) {
    is_past_barrier_ = false;
    visit(block, false);
  }
}

bool Dependents::contains(const Expr& expr) const {
  if (const auto* named = expr.as<Read>()) return contains(named->variable);
  const auto is_source = [&](ArrayId origin) { return found_.arrays.contains(origin); };
  if (expr.is(Op::Load) && (found_.loads.contains(&expr) ||
                            std::ranges::any_of(expr.operands[0]->array_type().origins, is_source)))
    return true;
  return std::ranges::any_of(expr.operands, [&](const ExprPtr& operand) { return contains(*operand); });
}

bool Dependents::is_read_by(const Stmt& stmt) const {
  bool reads = false;
  for_each_expr(stmt, [&](const ExprPtr& expr) { reads = reads || contains(*expr); });
  return reads;
}

void Dependents::add(const Stmt& stmt) {
  statements_.insert(&stmt);
  for (const VariableId variable : variables_set_by(stmt)) found_.variables.insert(variable);
  if (const auto* leave = stmt.as<Leave>()) labels_.insert(leave->label);
  // What follows a `die` may have been simplified on the strength of its test.
  if (const auto* check = stmt.as<Check>()) is_past_barrier_ |= check->fault->code == Code::Died;
  if (const auto* store = stmt.as<Store>()) {
    for (const ArrayId origin : store->array->array_type().origins) {
      if (kernel_[origin].role == Array::Role::Local) found_.arrays.insert(origin);
    }
  }
}

void Dependents::visit(const Block& block, bool is_controlled) {
  for (const Stmt& stmt : block) {
    const auto* region = stmt.as<Region>();
    const bool depends =
        is_controlled || is_past_barrier_ || is_read_by(stmt) || (region && labels_.contains(region->label));
    if (depends) add(stmt);
    for_each_block(stmt, [&](const Block& inner) { visit(inner, depends); });
  }
}

Block Dependents::remainder_of(const Block& block) const {
  Block kept;
  for (const Stmt& stmt : block) {
    if (!contains(stmt))
      kept.push_back(with_blocks(stmt, [&](const Block& inner) { return remainder_of(inner); }));
  }
  return kept;
}

}  // namespace percuda::ir
