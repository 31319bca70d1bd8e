#include "src/schedule/terms.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/prune.hpp"
#include "src/schedule/defer_checks.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

void drop_dead_assignments(ir::Block& block, const ir::VariableSet& live) {
  for (bool has_dropped = true; std::exchange(has_dropped, false);) {
    const ir::Liveness liveness(block, live);
    ir::for_each_stmt(block, [&](ir::Stmt& stmt) {
      const auto* assign = stmt.as<ir::Assign>();
      if (!assign || liveness.after(stmt).contains(assign->variable)) return;
      stmt.node = ir::If{ir::boolean(false)};
      has_dropped = true;
    });
    ir::prune_branches(block);
  }
}

// The whole of an expression leaves the cell's thread least to do. Its loads alone may need less shared
// memory, if several expressions have them in common.
enum class Grain { Whole, Loads };

struct Slices {
  ir::Block ahead;
  ir::Block trip;
  std::vector<ir::VariableId> terms;
};

// A value is free if no earlier trip affects it. The helpers compute all that are, and the cell's thread gets
// the costly ones from them.
class Slicer {
 public:
  Slicer(ir::Kernel& kernel, const ir::VariableSet& fixed, const std::set<ir::ArrayId>& unsettled,
         Grain grain)
      : kernel_(kernel), fixed_(fixed), unsettled_(unsettled), grain_(grain), free_(fixed) {}

  Slices slice(const ir::Block& trip, const ir::VariableSet& live) && {
    for (const ir::Access& access : ir::accesses_in(trip))
      has_computed_risks_ |= !place_of(kernel_, fixed_, *access.array, *access.index);
    ir::for_each_stmt(trip, [&](const ir::Stmt& stmt) { has_computed_risks_ |= may_divide_by_zero(stmt); });
    const ir::Liveness liveness(trip, live);
    for (const ir::Stmt& stmt : trip) take(stmt, liveness.after(stmt));

    drop_dead_assignments(slices_.trip, live);
    const ir::VariableSet used = mentioned_in(slices_.trip);
    std::erase_if(slices_.terms, [&](ir::VariableId term) { return !used.contains(term); });
    if (has_way_out(slices_.ahead)) slices_.ahead = {{{}, ir::Region{end_, std::move(slices_.ahead)}}};
    drop_dead_assignments(slices_.ahead, {slices_.terms.begin(), slices_.terms.end()});
    return std::move(slices_);
  }

 private:
  static constexpr int heavy = 10;  // A division, or more.

  bool may_load(const ir::Expr& row) const {
    return std::ranges::none_of(row.array_type().origins, [&](ir::ArrayId array) {
      return unsettled_.contains(array) || kernel_[array].role == ir::Array::Role::Local;
    });
  }

  bool is_free(const ir::ExprPtr& expr) const {
    if (const auto* named = expr->as<ir::Read>()) return free_.contains(named->variable);
    return (!expr->is(ir::Op::Load) || may_load(*expr->operands[0])) &&
           std::ranges::all_of(expr->operands, [&](const ir::ExprPtr& operand) { return is_free(operand); });
  }

  bool is_costly(const ir::ExprPtr& expr) const {
    return has_loads(expr) || weight_of(expr) >= heavy ||
           std::ranges::any_of(mentioned_in(expr),
                               [&](ir::VariableId read) { return costly_.contains(read); });
  }

  bool is_worth_a_term(const ir::ExprPtr& expr) const {
    if (expr->operands.empty() || !std::holds_alternative<ir::Primitive>(expr->type) || !is_costly(expr))
      return false;
    // Nothing is saved by a conversion alone, and the narrower value takes less room.
    if (expr->is(ir::Op::Convert) && expr->operands[0]->is(ir::Op::Load)) return false;
    return grain_ == Grain::Whole || expr->is(ir::Op::Load) || weight_of(expr) >= heavy;
  }

  ir::ExprPtr add_term(const ir::ExprPtr& value, const ir::ExprPtr& guard) {
    const ir::VariableId term = ir::add_variable(kernel_, "term", value->type);
    ir::Stmt assignment{value->span, ir::Assign{term, value}};
    slices_.ahead.push_back(ir::constant_truth(*guard) == true ? assignment
                                                               : ir::Stmt{{}, ir::If{guard, {assignment}}});
    slices_.terms.push_back(term);
    return ir::with_range(ir::read(kernel_, term), value->range);
  }

  // `guard` says when the expression is evaluated. It is null if the helpers cannot tell.
  ir::ExprPtr with_terms(const ir::ExprPtr& expr, const ir::ExprPtr& guard) {
    const std::optional<Place> place = expr->is(ir::Op::Load)
                                           ? place_of(kernel_, fixed_, *expr->operands[0], *expr->operands[1])
                                           : std::nullopt;
    for (const auto& [known, term] : loaded_) {
      if (known == place) return term;
    }
    if (guard && is_free(expr) && is_worth_a_term(expr)) {
      ir::ExprPtr term = add_term(expr, guard);
      if (place && ir::constant_truth(*guard) == true) loaded_.emplace_back(*place, term);
      return term;
    }
    std::vector<ir::ExprPtr> operands;
    for (const ir::ExprPtr& operand : expr->operands) {
      const bool is_if_true = operands.size() == 1 && !expr->is(ir::Op::Or);
      operands.push_back(with_terms(operand, is_lazy(*expr) && !operands.empty()
                                                 ? narrowed(guard, expr->operands[0], is_if_true)
                                                 : guard));
    }
    return ir::with_operands(expr, std::move(operands));
  }

  ir::ExprPtr narrowed(const ir::ExprPtr& guard, const ir::ExprPtr& test, bool outcome) const {
    if (!guard || !is_free(test)) return nullptr;
    return ir::apply(ir::Op::And, {guard, outcome ? test : ir::apply(ir::Op::Not, {test})});
  }

  bool may_guard_free_values(const ir::Stmt& stmt) const {
    return (has_computed_risks_ && !stmt.as<ir::Check>() && ir::has_checks({stmt})) ||
           may_check_subscript(stmt, [&](const ir::ExprPtr& operand) { return is_free(operand); });
  }

  // A statement that stays with the cell's thread.
  ir::Stmt with_terms(ir::Stmt stmt, const ir::ExprPtr& guard) {
    if (auto* check = stmt.as<ir::Check>()) {
      check->condition = with_terms(check->condition, guard);
      return stmt;
    }
    auto* const branch = stmt.as<ir::If>();
    const bool is_plain = branch && !has_way_out({&stmt, 1}) && !may_guard_free_values(stmt);
    const ir::ExprPtr if_true = is_plain ? narrowed(guard, branch->condition, true) : nullptr;
    const ir::ExprPtr if_false = is_plain ? narrowed(guard, branch->condition, false) : nullptr;
    ir::for_each_expr(stmt, [&](ir::ExprPtr& expr) { expr = with_terms(expr, guard); });
    for (const ir::VariableId changed : ir::variables_set_in({&stmt, 1})) free_.erase(changed);
    ir::for_each_block(stmt, [&](ir::Block& block) {
      for (ir::Stmt& inner : block)
        inner = with_terms(std::move(inner), branch && &block == &branch->then ? if_true : if_false);
    });
    return stmt;
  }

  // Whether a branch or a region only computes free values.
  bool is_free(const ir::Stmt& stmt, const ir::VariableSet& live) const {
    const ir::Block alone{stmt};
    const ir::Liveness liveness(alone, live);
    return !ir::has_checks(alone) && !has_way_out(alone) &&
           std::ranges::all_of(
               ir::accesses_in(alone),
               [&](const ir::Access& access) { return access.is_load && may_load(*access.array); }) &&
           std::ranges::all_of(mentioned_in(alone), [&](ir::VariableId variable) {
             return free_.contains(variable) ||
                    (!liveness.at_start_of(alone).contains(variable) &&
                     std::holds_alternative<ir::Primitive>(kernel_[variable].type));
           });
  }

  void take_assignment(const ir::Stmt& stmt, const ir::Assign& assign) {
    const bool has_free_value = guard_ && is_free(assign.value);
    const bool has_costly_value = is_costly(assign.value);
    slices_.trip.push_back(with_terms(stmt, guard_));
    costly_.erase(assign.variable);
    if (!has_free_value) return;
    slices_.ahead.push_back(stmt);
    free_.insert(assign.variable);
    if (has_costly_value) costly_.insert(assign.variable);
  }

  void take_free_block(const ir::Stmt& stmt, const ir::VariableSet& live) {
    slices_.ahead.push_back(stmt);
    for (const ir::VariableId changed : ir::variables_set_in({&stmt, 1})) {
      if (!live.contains(changed)) continue;
      free_.insert(changed);
      costly_.insert(changed);
      slices_.trip.push_back({stmt.span, ir::Assign{changed, add_term(ir::read(kernel_, changed), guard_)}});
    }
  }

  void take(const ir::Stmt& stmt, const ir::VariableSet& live) {
    if (const auto* assign = stmt.as<ir::Assign>()) return take_assignment(stmt, *assign);
    const bool sets_only_numbers = std::ranges::all_of(
        ir::variables_set_in({&stmt, 1}),
        [&](ir::VariableId changed) { return std::holds_alternative<ir::Primitive>(kernel_[changed].type); });
    if (guard_ && sets_only_numbers && is_free(stmt, live)) return take_free_block(stmt, live);
    const bool is_guard = may_guard_free_values(stmt);
    const auto* check = stmt.as<ir::Check>();
    slices_.trip.push_back(with_terms(stmt, guard_));
    if (check && guard_ && is_free(check->condition)) {
      // The cell's thread fails here, before it uses any later term.
      if (is_guard || has_computed_risks_)
        slices_.ahead.push_back(leave_unless(check->condition, end_, stmt.span));
    } else if (is_guard) {
      guard_ = nullptr;
    }
  }

  ir::Kernel& kernel_;
  const ir::VariableSet& fixed_;
  const std::set<ir::ArrayId>& unsettled_;
  Grain grain_;
  ir::VariableSet free_;
  ir::VariableSet costly_;
  std::vector<std::pair<Place, ir::ExprPtr>> loaded_;
  ir::ExprPtr guard_ = ir::boolean(true);  // Of the next statement.
  bool has_computed_risks_ = false;        // A subscript or a divisor, which any failed check might spoil.
  ir::LabelId end_ = static_cast<ir::LabelId>(ir::first_free_label(kernel_.body));
  Slices slices_;
};

}  // namespace

bool may_check_subscript(const ir::Stmt& stmt, const std::function<bool(const ir::ExprPtr&)>& matters) {
  using enum ir::Op;
  const ir::Block alone{stmt};
  bool compares = false;
  ir::for_each_stmt(alone, [&](const ir::Stmt& inner) {
    ir::for_each_node(inner, [&](const ir::ExprPtr& expr) {
      const auto* op = expr->as<ir::Op>();
      if (!op || expr->type != ir::Type{ir::Primitive::Bool}) return;
      const auto is_telling = [&](const ir::ExprPtr& operand) {
        return ir::is_integer(operand->type) && !operand->as<ir::Constant>() && matters(operand);
      };
      // That a sum fits says nothing of one of its parts.
      const bool is_of_overflow = *op == AddFits || *op == SubtractFits || *op == MultiplyFits;
      compares |= std::ranges::any_of(expr->operands, is_telling) &&
                  (!is_of_overflow || std::ranges::all_of(expr->operands, matters));
    });
  });
  return compares && ir::has_checks(alone);
}

std::vector<ir::VariableId> take_terms(ir::Kernel& kernel, const ir::VariableSet& fixed,
                                       const ir::VariableSet& live, const std::set<ir::ArrayId>& unsettled,
                                       Walk& walk) {
  const auto words_in = [&](const Slices& slices) {
    int words = 0;
    for (const ir::VariableId term : slices.terms)
      words += words_of(std::get<ir::Primitive>(kernel[term].type));
    return words;
  };
  Slices whole = Slicer(kernel, fixed, unsettled, Grain::Whole).slice(walk.trip, live);
  Slices loads = Slicer(kernel, fixed, unsettled, Grain::Loads).slice(walk.trip, live);
  Slices& chosen = words_in(loads) < words_in(whole) ? loads : whole;
  walk.ahead = std::move(chosen.ahead);
  walk.trip = std::move(chosen.trip);
  return std::move(chosen.terms);
}

}  // namespace percuda::schedule
