#include "src/loops/bare_scan.hpp"

#include <algorithm>

namespace percuda::loops {
namespace {

// Whether the subscript is the trip's number plus what stays the same.
bool follows(const Expr& subscript, VariableId trip) {
  if (variable_of(subscript) == trip) return true;
  const std::vector<ExprPtr>& sides = subscript.operands;
  if (!subscript.is(Operator::Add) && !subscript.is(Operator::Subtract)) return false;
  if (!mentions(*sides[1], trip)) return follows(*sides[0], trip);
  return subscript.is(Operator::Add) && !mentions(*sides[0], trip) && follows(*sides[1], trip);
}

// Only arrays with no undef in them are scanned this way.
const Expr& as_defined(const Expr& expr) { return expr.is(Operator::OrZero) ? *expr.operands[0] : expr; }

std::optional<BareScan::Stretch> stretch_of(const Expr& place, VariableId trip) {
  if (!place.is(Form::Element) || !place.operands[0]->as<core::Read>()) return std::nullopt;
  const ExprPtr& subscript = place.operands[1];
  if (!follows(*subscript, trip)) return std::nullopt;
  return {{*variable_of(*place.operands[0]), substituted(subscript, trip, integer(0))}};
}

// A straight cell, with every value in terms of what was known before it.
class Reading {
 public:
  Reading(const Plan& plan, const Scan& scan)
      : trip_(plan.axes.front().number),
        total_(scan.variable),
        start_(element(read(scan.starts), read(trip_))) {}

  std::optional<BareScan> of(const Block& cell) && {
    if (!std::ranges::all_of(cell, [&](const Stmt& stmt) { return take(stmt); }) || !store_)
      return std::nullopt;
    const ExprPtr sum = values_.at(total_);
    const ExprPtr amount = amount_in(*sum);
    const std::optional<BareScan::Stretch> source =
        amount ? stretch_of(as_defined(*amount), trip_) : std::nullopt;
    const std::optional<BareScan::Stretch> target = stretch_of(*store_->element, trip_);
    const bool is_inclusive = core::same(*store_->value, *sum);
    if (!source || !target || !(is_inclusive || is_start(*store_->value))) return std::nullopt;
    // Anything else that the cell computes might fail.
    const auto is_used = [&](const ExprPtr& value) {
      const auto is_it = [&](const Expr& node) { return core::same(node, *value); };
      return value->operands.empty() || any_node(*sum, is_it) || any_node(*store_->element, is_it);
    };
    if (!std::ranges::all_of(computed_, is_used)) return std::nullopt;
    return BareScan{*source, *target, is_inclusive, lead_};
  }

 private:
  ExprPtr known(const ExprPtr& expr) const {
    return replaced(expr, [&](const ExprPtr& node) {
      const std::optional<VariableId> variable = variable_of(*node);
      return variable && values_.contains(*variable) ? values_.at(*variable) : nullptr;
    });
  }

  bool take(const Stmt& stmt) {
    constexpr std::size_t most_values = 12;  // Each may be twice as large as the one before.
    if (const auto* assigned = stmt.as<core::Assign>()) {
      computed_.push_back(known(assigned->value));
      values_[assigned->variable] = computed_.back();
      return computed_.size() <= most_values;
    }
    if (const auto* store = stmt.as<core::Store>(); store && !store_) {
      store_ = {known(store->element), known(store->value)};
      return true;
    }
    return stmt.as<core::If>() && !lead_ && !store_ && take_lead(*stmt.as<core::If>());
  }

  // The first trip of `$v[$i] += $v[$i - 1]` takes up the element before.
  bool take_lead(const core::If& branch) {
    const auto* assigned = branch.then.size() == 1 ? branch.then[0].as<core::Assign>() : nullptr;
    if (!assigned || assigned->variable != total_ || !branch.otherwise.empty() ||
        !core::same(*branch.condition, *apply(Operator::Equal, {read(trip_), integer(0)}))) {
      return false;
    }
    const ExprPtr amount = amount_in(*known(assigned->value));
    if (!amount || !amount->is(Form::Element) || !amount->operands[0]->as<core::Read>()) return false;
    lead_ = {*variable_of(*amount->operands[0]), substituted(amount->operands[1], trip_, integer(0))};
    return true;
  }

  bool is_start(const Expr& expr) const { return core::same(as_defined(expr), *start_); }

  // What the sum adds to the total of the earlier trips, or null.
  ExprPtr amount_in(const Expr& sum) const {
    if (!sum.is(Operator::Add) || sum.as<core::Apply>()->use_integer) return nullptr;
    if (is_start(*sum.operands[0])) return sum.operands[1];
    return is_start(*sum.operands[1]) ? sum.operands[0] : nullptr;
  }

  VariableId trip_;
  VariableId total_;
  ExprPtr start_;
  std::map<VariableId, ExprPtr> values_;
  std::vector<ExprPtr> computed_;
  std::optional<core::Store> store_;
  std::optional<BareScan::Stretch> lead_;
};

}  // namespace

std::optional<BareScan> find_bare_scan(const Plan& plan) {
  const bool only_scans = plan.axes.size() == 1 && plan.scans.size() == 1 && plan.reductions.empty() &&
                          plan.inductions.empty() && plan.selections.empty() && plan.sinks.empty();
  return only_scans ? Reading(plan, plan.scans.front()).of(plan.cell) : std::nullopt;
}

}  // namespace percuda::loops
