#include "src/loops/accumulation.hpp"

#include <algorithm>
#include <utility>

#include "src/core/fold.hpp"
#include "src/core/updates.hpp"

namespace percuda::loops {
namespace {

using Hazard = Accumulation::Hazard;

// Follows `$x + $a - $b` down to the variable.
bool collect_chain(const Expr& expr, VariableId variable, Accumulation& found) {
  if (variable_of(expr) == variable) return true;
  if (expr.is(Operator::OrZero) || expr.is(Operator::Signed))
    return variable_of(*expr.operands[0]) == variable;
  const auto* operation = expr.as<core::Apply>();
  if (!operation || core::combiner_for(operation->op) != found.combiner ||
      operation->use_integer != found.use_integer) {
    return false;
  }
  const int side = mentions(*expr.operands[0], variable) ? 0 : 1;
  const ExprPtr& operand = expr.operands[1 - side];
  const bool subtracts = operation->op == Operator::Subtract;
  if (mentions(*operand, variable) || (subtracts && side == 1)) return false;
  found.operands.push_back(subtracts ? apply(Operator::Negate, {operand}) : operand);
  return collect_chain(*expr.operands[side], variable, found);
}

std::optional<Accumulation> as_chain(const Expr& value, VariableId variable) {
  const auto* operation = value.as<core::Apply>();
  const std::optional<Combiner> combiner = operation ? core::combiner_for(operation->op) : std::nullopt;
  if (!combiner || (operation->use_integer && *combiner >= Combiner::BitAnd)) return std::nullopt;
  Accumulation found{*combiner, {}, operation->use_integer};
  if (*combiner == Combiner::Least || *combiner == Combiner::Greatest)
    found.hazard = Hazard::PastExactDoubles;
  return collect_chain(value, variable, found) ? std::optional(found) : std::nullopt;
}

bool tests_definedness(const Expr& expr, VariableId variable) {
  return expr.is(Operator::Defined) && variable_of(*expr.operands[0]) == variable;
}

// List::Util starts from the first item: `defined $x ? $x + $v : $v`.
std::optional<Accumulation> as_assignment(const Expr& value, VariableId variable) {
  if (!value.is(Form::Choice)) return as_chain(value, variable);
  std::optional<Accumulation> found = as_chain(*value.operands[1], variable);
  if (!found || !tests_definedness(*value.operands[0], variable) || found->operands.size() != 1)
    return std::nullopt;
  const Expr& start = *value.operands[2];
  const auto is_operand = [&](const ExprPtr& part) { return core::same(*part, *found->operands[0]); };
  const bool is_doubled = (start.is(Operator::Min) || start.is(Operator::Max)) &&
                          std::all_of(start.operands.begin(), start.operands.end(), is_operand);
  return is_operand(value.operands[2]) || is_doubled ? found : std::nullopt;
}

const Block* sole_arm(const core::If& branch) {
  if (branch.then.empty() == branch.otherwise.empty()) return nullptr;
  return branch.then.empty() ? &branch.otherwise : &branch.then;
}

// What a block of assignments leaves in each variable, in terms of what others held before.
std::optional<std::map<VariableId, ExprPtr>> assignments_of(const Block& arm) {
  constexpr std::size_t longest = 16;
  std::map<VariableId, ExprPtr> values;
  const Variables assigned = assigned_in(arm);
  for (const Stmt& stmt : arm) {
    const auto* one = stmt.as<core::Assign>();
    if (!one || arm.size() > longest) return std::nullopt;
    const ExprPtr value = replaced(one->value, [&](const ExprPtr& node) {
      const auto found = node->as<core::Read>() ? values.find(*variable_of(*node)) : values.end();
      return found == values.end() ? nullptr : found->second;
    });
    if (mentions(*value, assigned)) return std::nullopt;
    values[one->variable] = value;
  }
  return values;
}

std::optional<Accumulation> as_contest(const core::If& branch, VariableId variable) {
  const Expr* test = branch.condition.get();
  const Block* arm = sole_arm(branch);
  const bool starts_undefined = arm == &branch.then && test->is(Form::Or) &&
                                test->operands[0]->is(Operator::Not) &&
                                tests_definedness(*test->operands[0]->operands[0], variable);
  if (starts_undefined) test = test->operands[1].get();
  const bool is_less = test->is(Operator::Less) || test->is(Operator::LessEqual);
  if (!arm || (!is_less && !test->is(Operator::Greater) && !test->is(Operator::GreaterEqual)))
    return std::nullopt;
  const bool on_true = arm == &branch.then;

  while (arm && arm->size() == 1 && arm->front().as<core::If>()) {
    if (mentions(*arm->front().as<core::If>()->condition, variable)) return std::nullopt;
    arm = sole_arm(*arm->front().as<core::If>());
  }
  const auto values = arm ? assignments_of(*arm) : std::nullopt;
  const int side = mentions(*test->operands[1], variable) ? 0 : 1;
  const ExprPtr& candidate = test->operands[side];
  const ExprPtr& holder = test->operands[1 - side];
  if (!values || !values->contains(variable) || mentions(*candidate, variable) ||
      !mentions(*holder, variable) || test->as<core::Apply>()->use_integer ||
      !core::same(*substituted(holder, variable, values->at(variable)), *candidate)) {
    return std::nullopt;
  }
  Accumulation found{(is_less == (side == 0)) == on_true ? Combiner::Least : Combiner::Greatest, {candidate}};
  found.hazard = on_true && !starts_undefined ? Hazard::None : Hazard::NotANumber;
  found.takes_ties = (test->is(Operator::LessEqual) || test->is(Operator::GreaterEqual)) == on_true;
  found.holds_place = !holder->as<core::Read>();
  if (found.holds_place) found.operands.push_back(holder);
  found.companions = assigned_in(*arm);
  found.companions.erase(variable);
  found.arm = arm;
  return found;
}

void add_uses(const Block& block, VariableId variable, Uses& uses) {
  for (const Stmt& stmt : block) {
    if (std::optional<Accumulation> site = as_accumulation(stmt, variable)) {
      uses.sites.push_back(std::move(*site));
      continue;
    }
    if (sets(stmt, variable)) uses.other_assignment = &stmt;
    if (std::ranges::any_of(core::expressions_of(stmt),
                            [&](const ExprPtr& one) { return mentions(*one, variable); })) {
      uses.readers.push_back(&stmt);
    }
    for (const Block* inner : core::blocks_of(stmt)) add_uses(*inner, variable, uses);
  }
}

}  // namespace

std::optional<Accumulation> as_accumulation(const Stmt& stmt, VariableId variable) {
  if (const auto* branch = stmt.as<core::If>()) {
    return mentions(*branch->condition, variable) ? as_contest(*branch, variable) : std::nullopt;
  }
  const auto* assigned = stmt.as<core::Assign>();
  return assigned && assigned->variable == variable ? as_assignment(*assigned->value, variable)
                                                    : std::nullopt;
}

Uses find_uses(const Block& block, VariableId variable) {
  Uses uses;
  add_uses(block, variable, uses);
  return uses;
}

void rewrite_sites(Block& block, VariableId variable, const SiteRewrite& rewrite) {
  for (Stmt& stmt : std::exchange(block, {})) {
    if (const std::optional<Accumulation> site = as_accumulation(stmt, variable)) {
      rewrite(std::move(stmt), *site, block);
      continue;
    }
    for (Block* inner : blocks_in(stmt)) rewrite_sites(*inner, variable, rewrite);
    block.push_back(std::move(stmt));
  }
}

Stmt fold_into(VariableId array, Combiner combiner, const ExprPtr& value, Span span, bool use_integer) {
  const auto total = [&] { return core::make(span, Form::Element, {read(array), integer(0)}); };
  const auto by = [&](Operator op) {
    return Stmt{span, core::Store{total(), apply(op, {total(), value}, use_integer)}};
  };
  const auto when_it_is = [&](Operator op) {
    return when(apply(op, {value, total()}), {{span, core::Store{total(), value}}}, span);
  };
  switch (combiner) {
    case Combiner::Sum: return by(Operator::Add);
    case Combiner::Product:
      return when(apply(Operator::NotEqual, {value, integer(1)}), {by(Operator::Multiply)}, span);
    case Combiner::Least: return when_it_is(Operator::Less);
    case Combiner::Greatest: return when_it_is(Operator::Greater);
    case Combiner::BitAnd: return by(Operator::BitAnd);
    case Combiner::BitOr: return by(Operator::BitOr);
    default: return by(Operator::BitXor);
  }
}

ExprPtr step_of(VariableId variable, const Block& trip, const Invariants& invariants,
                std::vector<ExprPtr>& terms) {
  return total_of(trip, invariants, [&](const Stmt& stmt) -> std::optional<ExprPtr> {
    if (!sets(stmt, variable)) return std::nullopt;
    const std::optional<Accumulation> site = as_accumulation(stmt, variable);
    if (!site || site->combiner != Combiner::Sum) return nullptr;
    ExprPtr sum = integer(0);
    for (const ExprPtr& operand : site->operands) {
      const ExprPtr term = invariants.before_loop(operand);
      if (!term) return nullptr;
      terms.push_back(term);
      sum = plus(sum, term);
    }
    return sum;
  });
}

}  // namespace percuda::loops
