#include "src/loops/counted.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "src/core/fold.hpp"
#include "src/loops/flow.hpp"

namespace percuda::loops {
namespace {

std::optional<Operator> mirrored(Operator test) {
  switch (test) {
    case Operator::Less: return Operator::Greater;
    case Operator::LessEqual: return Operator::GreaterEqual;
    case Operator::Greater: return Operator::Less;
    case Operator::GreaterEqual: return Operator::LessEqual;
    default: return std::nullopt;
  }
}

ExprPtr step_of(const core::Assign& last) {
  const Expr& value = *last.value;
  if (!value.is(Operator::Add) && !value.is(Operator::Subtract)) return nullptr;
  const ExprPtr& old = value.operands[0];
  if (variable_of(old->is(Operator::OrZero) ? *old->operands[0] : *old) != last.variable) return nullptr;
  return value.is(Operator::Add) ? value.operands[1] : apply(Operator::Negate, {value.operands[1]});
}

std::optional<Counted> counted_loop(const Block& body) {
  if (body.size() < 2) return std::nullopt;
  const auto* test = body.front().as<core::If>();
  const auto* last = body.back().as<core::Assign>();
  if (!test || !last || !test->then.empty() || test->otherwise.size() != 1) return std::nullopt;
  const auto* comparison = test->condition->as<core::Apply>();
  const ExprPtr step = step_of(*last);
  if (!test->otherwise[0].as<core::Leave>() || !comparison || !mirrored(comparison->op) || !step) {
    return std::nullopt;
  }

  const std::vector<ExprPtr>& sides = test->condition->operands;
  const bool is_on_left = variable_of(*sides[0]) == last->variable;
  if (!is_on_left && variable_of(*sides[1]) != last->variable) return std::nullopt;
  ExprPtr limit = sides[is_on_left ? 1 : 0];
  if (comparison->use_integer) limit = apply(Operator::Int, {limit});
  Block trip(body.begin() + 1, body.end() - 1);
  Variables changing = assigned_in(trip);
  if (!changing.insert(last->variable).second || mentions(*limit, changing) || mentions(*step, changing) ||
      any_node(*step, [](const Expr& node) { return node.is_part() || node.is(Form::Length); })) {
    return std::nullopt;
  }
  // The elements and lengths that the limit reads are among those that a trip depends on.
  trip.insert(trip.begin(), when(apply(Operator::Defined, {limit}), {}, limit->span));
  const ExprPtr first = sides[is_on_left ? 0 : 1];
  return Counted{
      last->variable, {first, step, is_on_left ? comparison->op : *mirrored(comparison->op), limit}, trip};
}

bool may_leave(const Stmt& stmt, LabelId label) {
  if (const auto* leave = stmt.as<core::Leave>()) return leave->label == label;
  return std::ranges::any_of(core::blocks_of(stmt), [&](const Block* block) {
    return std::ranges::any_of(*block, [&](const Stmt& inner) { return may_leave(inner, label); });
  });
}

class Totaller {
 public:
  Totaller(const Invariants& invariants, const AmountOf& amount_of)
      : invariants_(invariants), amount_of_(amount_of) {}

  ExprPtr total(const Block& block) {
    ExprPtr sum = integer(0);
    for (const Stmt& stmt : block) {
      const ExprPtr amount = amount_in(stmt);
      if (!amount) return nullptr;
      sum = plus(sum, amount);
    }
    return sum;
  }

 private:
  ExprPtr amount_in(const Stmt& stmt) {
    if (const std::optional<ExprPtr> amount = amount_of_(stmt)) return left_.empty() ? *amount : nullptr;
    if (const auto* leave = stmt.as<core::Leave>()) left_.insert(leave->label);
    if (const auto* region = stmt.as<core::Region>()) {
      ExprPtr inner = total(region->body);
      left_.erase(region->label);
      return inner;
    }
    if (const auto* branch = stmt.as<core::If>()) {
      const ExprPtr one = total(branch->then);
      const ExprPtr other = total(branch->otherwise);
      return one && other && core::same(*one, *other) ? one : nullptr;
    }
    const std::vector<const Block*> blocks = core::blocks_of(stmt);
    if (blocks.empty()) return integer(0);
    ExprPtr each = total(*blocks.front());
    if (!each || is_integer(*each, 0)) return each;
    const auto* count = stmt.as<core::Count>();
    const ExprPtr trips = count && left_.empty() ? invariants_.trips_of(*count) : nullptr;
    return trips ? times(trips, each) : nullptr;
  }

  const Invariants& invariants_;
  const AmountOf& amount_of_;
  std::set<LabelId> left_;  // What follows may have been skipped.
};

}  // namespace

void tighten_regions(Block& block) {
  rewrite_statements(block, [](Stmt stmt, Block& out) {
    auto* region = std::get_if<core::Region>(&stmt.node);
    if (!region) return out.push_back(std::move(stmt));
    Block& body = region->body;
    const auto* last = body.empty() ? nullptr : body.back().as<core::Leave>();
    if (last && last->label == region->label) body.pop_back();
    const auto first_exit =
        std::ranges::find_if(body, [&](const Stmt& inner) { return may_leave(inner, region->label); });
    std::move(body.begin(), first_exit, std::back_inserter(out));
    body.erase(body.begin(), first_exit);
    if (!body.empty()) out.push_back(std::move(stmt));
  });
}

const Stmt* loop_in(const Stmt& stmt) {
  const auto* region = stmt.as<core::Region>();
  const Stmt& inner = region && region->body.size() == 1 ? region->body.front() : stmt;
  return is_loop(inner) ? &inner : nullptr;
}

std::optional<Counted> as_counted(const Stmt& stmt) {
  if (const auto* loop = stmt.as<core::Loop>()) return counted_loop(loop->body);
  const auto* count = stmt.as<core::Count>();
  if (!count) return std::nullopt;
  Counted counted{count->counter, {count->first, integer(1), Operator::LessEqual, count->last}, count->body};
  if (count->over) {
    const ExprPtr length = core::make(count->over->span, Form::Length, {count->over});
    counted.trip.insert(counted.trip.begin(), when(length, {}, stmt.span));
  }
  return counted;
}

Invariants::Invariants(const Block& trip, const Variables& varying) {
  for (const VariableId variable : varying) values_[variable] = nullptr;
  core::for_each_stmt(trip, [&](const Stmt& stmt) {
    const auto* assigned = stmt.as<core::Assign>();
    for (const VariableId variable : core::variables_set_by(stmt)) {
      const auto [place, is_first] = values_.try_emplace(variable, assigned ? assigned->value : nullptr);
      if (!is_first) place->second = nullptr;
    }
  });
  for (const VariableId variable : flow_of(trip).exposed) {
    if (values_.contains(variable)) values_[variable] = nullptr;
  }
}

ExprPtr Invariants::before_loop(const ExprPtr& expr) const {
  int patience = 200;
  return resolve(expr, false, patience);
}

ExprPtr Invariants::trips_of(const core::Count& count) const {
  const ExprPtr span = before_loop(apply(Operator::Subtract, {count.last, count.first}));
  return span ? apply(Operator::Max, {integer(0), plus(span, integer(1))}) : nullptr;
}

ExprPtr Invariants::resolve(const ExprPtr& expr, bool is_measured, int& patience) const {
  if (--patience < 0 || expr->as<core::NewArray>()) return nullptr;
  if (const std::optional<VariableId> variable = variable_of(*expr)) {
    const auto found = values_.find(*variable);
    if (found == values_.end()) return expr;
    return found->second ? resolve(found->second, is_measured, patience) : nullptr;
  }
  if (expr->is(Form::ArrayIn)) return resolve(expr->operands[0], is_measured, patience);
  if (expr->is(Form::Element)) {
    const ExprPtr array = is_measured ? resolve(expr->operands[0], true, patience) : nullptr;
    return array ? element(array, integer(0)) : nullptr;
  }
  std::vector<ExprPtr> operands;
  for (const ExprPtr& operand : expr->operands) {
    operands.push_back(resolve(operand, expr->is(Form::Length), patience));
    if (!operands.back()) return nullptr;
  }
  return core::make(expr->span, expr->node, std::move(operands));
}

ExprPtr total_of(const Block& block, const Invariants& invariants, const AmountOf& amount_of) {
  return Totaller(invariants, amount_of).total(block);
}

}  // namespace percuda::loops
