#include "src/analysis/divergence.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {

Divergence::Divergence(const Kernel& kernel, const Block& body, VariableId counter, VariableSet varying)
    : kernel_(kernel), counter_(counter), liveness_(body), varying_(std::move(varying)) {
  varying_.insert(counter);
  for_each_stmt(body, [&](const Stmt& stmt) {
    if (const auto* assign = stmt.as<Assign>()) values_.insert({assign->variable, assign->value});
  });
  for (std::size_t before = 0; before != varying_.size() + divergent_.size();) {
    before = varying_.size() + divergent_.size();
    visit(body, {});
  }
}

bool Divergence::varies(const Expr& expr) const {
  if (const auto* named = expr.as<Read>()) return varies(named->variable);
  if (expr.is(Op::Load)) {
    const std::vector<ArrayId>& origins = expr.operands[0]->array_type().origins;
    const auto is_local = [&](ArrayId origin) { return kernel_[origin].role == Array::Role::Local; };
    if (std::any_of(origins.begin(), origins.end(), is_local)) return true;
  }
  return std::any_of(expr.operands.begin(), expr.operands.end(),
                     [&](const ExprPtr& operand) { return varies(*operand); });
}

bool Divergence::is_consecutive(const Expr& expr) const {
  if (const auto* named = expr.as<Read>()) {
    if (named->variable == counter_) return true;
    return values_.count(named->variable) == 1 && is_consecutive(*values_.find(named->variable)->second);
  }
  if (is_exact_conversion(expr)) return is_consecutive(*expr.operands[0]);
  if (!expr.is(Op::Add) && !expr.is(Op::Subtract)) return false;
  const Expr& left = *expr.operands[0];
  const Expr& right = *expr.operands[1];
  return varies(right) ? expr.is(Op::Add) && !varies(left) && is_consecutive(right) : is_consecutive(left);
}

void Divergence::visit(const Block& block, const VariableSet& waiting) {
  for (const Stmt& stmt : block) {
    if (const auto* assign = stmt.as<Assign>()) {
      if (waiting.contains(assign->variable)) keeping_.insert(&stmt);
      if (keeps_others(stmt) || varies(*assign->value)) varying_.insert(assign->variable);
    } else if (const auto* leave = stmt.as<Leave>()) {
      note_leave(leave->label);
    } else if (!stmt.as<Update>()) {
      visit_nested(stmt, waiting);
    }
  }
}

void Divergence::visit_nested(const Stmt& stmt, const VariableSet& waiting) {
  const auto* branch = stmt.as<If>();
  const auto* loop = stmt.as<For>();
  if (loop && varies(*loop->begin)) varying_.insert(loop->counter);
  if ((branch && varies(*branch->condition)) || (loop && (varies(*loop->begin) || varies(*loop->end)))) {
    divergent_.insert(&stmt);
  }

  enclosing_.push_back(&stmt);
  for_each_block(stmt, [&](const Block& inner) {
    VariableSet all = waiting;
    if (diverges(stmt)) {
      const VariableSet& parted = branch && &inner == &branch->then ? liveness_.at_start_of(branch->otherwise)
                                                                    : liveness_.after(stmt);
      all.insert(parted.begin(), parted.end());
    }
    visit(inner, all);
  });
  enclosing_.pop_back();
}

// A region diverges if some iterations may leave it while others are held up inside.
void Divergence::note_leave(LabelId label) {
  bool is_partial = false;
  for (std::size_t depth = enclosing_.size(); depth-- > 0;) {
    const Stmt* outer = enclosing_[depth];
    if (const auto* region = outer->as<Region>(); region && region->label == label) {
      if (is_partial) divergent_.insert(outer);
      return;
    }
    is_partial |= diverges(*outer);
  }
}

}  // namespace percuda::ir
