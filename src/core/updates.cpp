#include "src/core/updates.hpp"

#include "src/core/fold.hpp"

namespace percuda::core {
namespace {

std::optional<Combiner> combiner_of(const Expr& expr) {
  const auto* apply = expr.as<Apply>();
  return apply ? combiner_for(apply->op) : std::nullopt;
}

std::optional<Update> match_operator(const ExprPtr& element, const ExprPtr& value) {
  const std::optional<Combiner> combiner = combiner_of(*value);
  if (!combiner) return std::nullopt;
  for (const int side : {0, 1}) {
    if (side == 1 && value->is(Operator::Subtract)) break;
    const ExprPtr& read = value->operands[side];
    const Expr* old = read->is(Operator::OrZero) ? read->operands[0].get() : read.get();
    const ExprPtr& operand = value->operands[1 - side];
    if (same(*old, *element) && old != operand.get()) return Update{*combiner, element, operand, value, old};
  }
  return std::nullopt;
}

// Matches `element = (test == taken_if) ? candidate : element`, where the test compares those two.
std::optional<Update> match_extreme(const ExprPtr& element, const ExprPtr& test, bool taken_if,
                                    const Expr& candidate) {
  const bool is_less = test->is(Operator::Less) || test->is(Operator::LessEqual);
  if (!is_less && !test->is(Operator::Greater) && !test->is(Operator::GreaterEqual)) return std::nullopt;
  for (const int side : {0, 1}) {
    const ExprPtr& operand = test->operands[side];
    const ExprPtr& old = test->operands[1 - side];
    if (!same(*operand, candidate) || !same(*old, *element) || old == operand) continue;
    const bool takes_smaller = (is_less == (side == 0)) == taken_if;
    const ExprPtr value =
        make(test->span, Form::Choice, {test, taken_if ? operand : old, taken_if ? old : operand});
    return Update{takes_smaller ? Combiner::Least : Combiner::Greatest, element, operand, value, old.get()};
  }
  return std::nullopt;
}

std::optional<Update> match_store(const Store& store) {
  if (!store.value->is(Form::Choice)) return match_operator(store.element, store.value);
  const std::vector<ExprPtr>& parts = store.value->operands;
  if (same(*parts[2], *store.element)) return match_extreme(store.element, parts[0], true, *parts[1]);
  if (same(*parts[1], *store.element)) return match_extreme(store.element, parts[0], false, *parts[2]);
  return std::nullopt;
}

}  // namespace

std::optional<Combiner> combiner_for(Operator op) {
  switch (op) {
    case Operator::Add:
    case Operator::Subtract: return Combiner::Sum;
    case Operator::Multiply: return Combiner::Product;
    case Operator::Min: return Combiner::Least;
    case Operator::Max: return Combiner::Greatest;
    case Operator::BitAnd: return Combiner::BitAnd;
    case Operator::BitOr: return Combiner::BitOr;
    case Operator::BitXor: return Combiner::BitXor;
    default: return std::nullopt;
  }
}

std::optional<Update> as_update(const Stmt& stmt) {
  if (const auto* store = stmt.as<Store>()) return match_store(*store);
  const auto* branch = stmt.as<If>();
  if (!branch || branch->then.size() + branch->otherwise.size() != 1) return std::nullopt;
  const bool taken_if = branch->otherwise.empty();
  const auto* store = (taken_if ? branch->then : branch->otherwise).front().as<Store>();
  return store ? match_extreme(store->element, branch->condition, taken_if, *store->value) : std::nullopt;
}

}  // namespace percuda::core
