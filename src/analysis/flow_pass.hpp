#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "src/analysis/shared_table.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/support/deadline.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::ir {

// Follows the flow of a kernel, keeping a least and a greatest value for each integer and Bool variable,
// and rewrites its expressions on the way. It learns from every test and check, drops what no path
// reaches, and goes round each loop until its bounds hold. A subclass says what a bound is.
template <class Interval>
class FlowPass {
 public:
  virtual ~FlowPass() = default;

 protected:
  // Nothing for a fraction or an array.
  using Fact = std::optional<Interval>;
  struct Known {
    ExprPtr expr;
    Fact fact;
  };

  explicit FlowPass(const Kernel& kernel) : kernel_(kernel) {}
  const Kernel& kernel() const { return kernel_; }

  Block run() {
    state_.emplace(kernel_.variables.size());
    for (const Input& input : kernel_.inputs) {
      if (!input.range.empty()) learn(input.variable, of_input(input));
    }
    return visit(kernel_.body);
  }

  virtual Interval of_input(const Input& input) = 0;
  // `expr` has its rewritten operands. A Read comes with its variable's fact as the one operand.
  virtual Known transfer(const ExprPtr& expr, const std::vector<Fact>& operands) = 0;
  virtual Interval join(const Interval& one, const Interval& other) = 0;
  // An interval that holds both, reached in few steps; `old` itself if it holds `next`.
  virtual Interval widen(const Interval& old, const Interval& next) = 0;
  virtual Interval plus(const Interval& value, Int128 amount) = 0;
  // What is left of `value` once it is known to be so. Nothing if it cannot be.
  virtual Fact at_most(const Interval& value, const Interval& limit) = 0;
  virtual Fact at_least(const Interval& value, const Interval& limit) = 0;
  virtual Fact other_than(const Interval& value, const Interval& excluded) = 0;
  virtual Interval between(const Interval& least, const Interval& greatest) = 0;
  virtual Interval exactly(Int128 value) = 0;
  virtual void note_store(const Expr& /*array*/, const Fact& /*value*/) {}

 private:
  // Nothing where no path leads. A variable has no fact before it is assigned.
  using State = std::optional<SharedTable<Fact>>;
  using Narrow = Fact (FlowPass::*)(const Interval&, const Interval&);

  const Fact& fact_of(VariableId variable) const { return state_.value()[index_of(variable)]; }
  void learn(VariableId variable, Fact fact) { state_.value().set(index_of(variable), std::move(fact)); }

  Fact join(const Fact& one, const Fact& other) {
    return one && other ? join(*one, *other) : one ? one : other;
  }

  void merge(State& into, const State& other) {
    if (!into) into = other;
    if (other) into->merge(*other, [&](const Fact& one, const Fact& another) { return join(one, another); });
  }

  Known evaluate(const ExprPtr& expr) {
    if (const auto* named = expr->as<Read>()) return transfer(expr, {fact_of(named->variable)});
    const bool is_lazy = expr->is(Op::And) || expr->is(Op::Or) || expr->is(Op::Select);
    std::vector<ExprPtr> operands;
    std::vector<Fact> facts;
    for (const ExprPtr& operand : expr->operands) {
      const bool truth = operands.size() == 1 && !expr->is(Op::Or);
      Known known =
          is_lazy && !operands.empty() ? evaluate_if(operands[0], truth, operand) : evaluate(operand);
      operands.push_back(std::move(known.expr));
      facts.push_back(std::move(known.fact));
    }
    const ExprPtr rebuilt = with_operands(expr, operands);
    for (std::size_t at = 0; at < operands.size(); ++at) {
      if (rebuilt == operands[at]) return {rebuilt, facts[at]};
    }
    return rebuilt->operands == operands ? transfer(rebuilt, facts) : evaluate(rebuilt);
  }

  Known evaluate_if(const ExprPtr& condition, bool truth, const ExprPtr& expr) {
    const State before = state_;
    assume(condition, truth);
    if (!state_) state_ = before;
    Known known = evaluate(expr);
    state_ = before;
    return known;
  }

  // For an expression that is rewritten already. Following its own tests again would take exponential time.
  Fact estimate(const ExprPtr& expr) {
    if (const auto* named = expr->as<Read>()) return transfer(expr, {fact_of(named->variable)}).fact;
    std::vector<Fact> facts;
    facts.reserve(expr->operands.size());
    for (const ExprPtr& operand : expr->operands) facts.push_back(estimate(operand));
    return transfer(expr, facts).fact;
  }

  // No path leads on if nothing is left.
  void narrow_to(VariableId variable, const Fact& rest) {
    learn(variable, rest);
    if (!rest) state_.reset();
  }

  // Narrows the variable in `expr`, if that is one, or one plus a constant.
  void constrain(const ExprPtr& expr, Narrow narrow, const Interval& limit) {
    const Expr& inner = *without_exact_conversions(expr);
    if (!state_) return;
    if (const auto* named = inner.as<Read>()) {
      if (const Fact& fact = fact_of(named->variable))
        narrow_to(named->variable, (this->*narrow)(*fact, limit));
    } else if ((inner.is(Op::Add) || inner.is(Op::Subtract)) && inner.operands[1]->range.is_single()) {
      const Int128 amount = inner.operands[1]->range.least;
      constrain(inner.operands[0], narrow, plus(limit, inner.is(Op::Add) ? -amount : amount));
    }
  }

  void assume_comparison(Op op, const ExprPtr& left, const ExprPtr& right) {
    const Fact one = estimate(left);
    const Fact other = estimate(right);
    if (!one || !other) return;
    if (op == Op::NotEqual) {
      constrain(left, &FlowPass::other_than, *other);
      constrain(right, &FlowPass::other_than, *one);
      return;
    }
    const Int128 gap = op == Op::Less ? 1 : 0;
    constrain(left, &FlowPass::at_most, plus(*other, -gap));
    constrain(right, &FlowPass::at_least, plus(*one, gap));
    if (op != Op::Equal) return;
    constrain(left, &FlowPass::at_least, *other);
    constrain(right, &FlowPass::at_most, *one);
  }

  void assume(const ExprPtr& condition, bool truth) {
    if (constant_truth(*condition) == !truth) state_.reset();
    if (!state_) return;
    const std::vector<ExprPtr>& parts = condition->operands;
    if (condition->as<Read>()) {
      constrain(condition, &FlowPass::other_than, exactly(truth ? 0 : 1));
    } else if (condition->is(Op::Not)) {
      assume(parts[0], !truth);
    } else if (condition->is(truth ? Op::And : Op::Or)) {
      assume(parts[0], truth);
      assume(parts[1], truth);
    } else if (condition->is(Op::Less) || condition->is(Op::LessEqual)) {
      const bool is_strict = condition->is(Op::Less) == truth;
      assume_comparison(is_strict ? Op::Less : Op::LessEqual, parts[truth ? 0 : 1], parts[truth ? 1 : 0]);
    } else if (condition->is(Op::Equal) || condition->is(Op::NotEqual)) {
      assume_comparison(condition->is(Op::Equal) == truth ? Op::Equal : Op::NotEqual, parts[0], parts[1]);
    } else if (condition->is(Op::InBounds) && truth) {
      assume_comparison(Op::Less, parts[0], parts[1]);
    }
  }

  Block visit(const Block& block) {
    Block rewritten;
    for (const Stmt& stmt : block) {
      Deadline::poll();
      if (!state_) break;
      rewritten.push_back(
          {stmt.span,
           std::visit([&](const auto& node) -> decltype(Stmt::node) { return visit(node); }, stmt.node)});
    }
    return rewritten;
  }

  Assign visit(const Assign& assign) {
    Known value = evaluate(assign.value);
    learn(assign.variable, value.fact);
    return {assign.variable, value.expr};
  }

  Store visit(const Store& store) {
    const Known value = evaluate(store.value);
    note_store(*store.array, value.fact);
    return {evaluate(store.array).expr, evaluate(store.index).expr, value.expr};
  }

  Update visit(const Update& update) {
    Update rewritten{update.combiner, evaluate(update.array).expr, evaluate(update.index).expr,
                     update.addend ? evaluate(update.addend).expr : nullptr, update.old};
    learn(update.old, evaluate(apply(Op::Load, {update.array, update.index})).fact);
    rewritten.body = visit(update.body);
    const Known value = state_ ? evaluate(update.value) : Known{update.value};
    note_store(*update.array, value.fact);
    rewritten.value = value.expr;
    rewritten.asked = update.asked;
    return rewritten;
  }

  Check visit(const Check& check) {
    Check rewritten{evaluate(check.condition).expr, check.fault};
    for (const ExprPtr& value : check.values) rewritten.values.push_back(evaluate(value).expr);
    assume(rewritten.condition, true);
    return rewritten;
  }

  // Nothing is known of what these set.
  template <class Node>
    requires std::is_same_v<Node, Perform> || std::is_same_v<Node, Call> || std::is_same_v<Node, Yield> ||
             std::is_same_v<Node, Print>
  Node visit(const Node& node) {
    Stmt stmt{{}, node};
    for_each_expr(stmt, [&](ExprPtr& expr) { expr = evaluate(expr).expr; });
    return std::get<Node>(std::move(stmt.node));
  }

  If visit(const If& branch) {
    If rewritten{evaluate(branch.condition).expr};
    State other = state_;
    assume(rewritten.condition, true);
    const bool is_ever_true = state_.has_value();
    rewritten.then = visit(branch.then);
    std::swap(state_, other);
    assume(rewritten.condition, false);
    if (!is_ever_true || !state_) rewritten.condition = boolean(is_ever_true);
    rewritten.otherwise = visit(branch.otherwise);
    merge(state_, other);
    return rewritten;
  }

  Region visit(const Region& region) {
    Region rewritten{region.label, visit(region.body)};
    if (const auto left = leaving_.extract(region.label)) merge(state_, left.mapped());
    return rewritten;
  }

  Leave visit(const Leave& leave) {
    merge(leaving_[leave.label], std::exchange(state_, std::nullopt));
    return leave;
  }

  Loop visit(const Loop& loop) {
    Loop rewritten{repeat(loop.body, [] {})};
    state_.reset();
    return rewritten;
  }

  // Enters the body of a loop from `begin` below `end`.
  void count(VariableId counter, const Fact& begin, const Fact& end) {
    if (!state_) return;
    narrow_to(counter, at_least(between(begin.value(), plus(end.value(), -1)), *begin));
  }

  For visit(const For& loop) {
    const Known begin = evaluate(loop.begin);
    const Known end = evaluate(loop.end);
    return {loop.counter, begin.expr, end.expr,
            repeat(loop.body, [&] { count(loop.counter, begin.fact, end.fact); })};
  }

  Parallel visit(const Parallel& parallel) {
    const State before = state_;
    Parallel rewritten;
    std::vector<Fact> extents;
    for (const Parallel::Axis& axis : parallel.axes) {
      const Known extent = evaluate(axis.extent);
      rewritten.axes.push_back({axis.counter, extent.expr});
      extents.push_back(extent.fact);
    }
    for (std::size_t at = 0; at < extents.size(); ++at) {
      count(parallel.axes[at].counter, exactly(0), extents[at]);
    }
    rewritten.body = visit(parallel.body);
    state_ = before;
    return rewritten;
  }

  // Leaves the state as it is at the head of the loop. Heads are remembered, so that an inner loop does not
  // start afresh for each round of an outer one.
  template <class Enter>
  Block repeat(const Block& body, Enter enter) {
    const auto [entry, is_new] = heads_.try_emplace(&body);
    std::map<VariableId, Fact>& carried = entry->second;
    if (is_new) {
      for_each_stmt(body, [&](const Stmt& stmt) {
        if (const auto* assign = stmt.as<Assign>()) carried[assign->variable];
      });
    }
    for (auto& [variable, fact] : carried) {
      fact = fact_of(variable) ? join(fact, fact_of(variable)) : std::nullopt;
    }

    State head = state_;
    const std::map<LabelId, State> leaving = leaving_;
    while (true) {
      for (const auto& [variable, fact] : carried) head.value().set(index_of(variable), fact);
      state_ = head;
      enter();
      Block rewritten = visit(body);
      const bool has_grown = state_ && carry(carried);
      if (!has_grown) {
        state_ = std::move(head);
        return rewritten;
      }
      leaving_ = leaving;
    }
  }

  // A variable with no value at the head is the body's own, and is set again before it is read.
  bool carry(std::map<VariableId, Fact>& carried) {
    bool has_grown = false;
    for (auto& [variable, fact] : carried) {
      if (!fact || !fact_of(variable)) continue;
      const Interval wider = widen(*fact, *fact_of(variable));
      has_grown |= wider != *fact;
      fact = wider;
    }
    return has_grown;
  }

  const Kernel& kernel_;
  State state_;
  std::map<LabelId, State> leaving_;
  std::map<const Block*, std::map<VariableId, Fact>> heads_;
};

}  // namespace percuda::ir
