#include "src/parallel/recurrences.hpp"

#include <algorithm>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"

namespace percuda::parallel {
namespace {

std::optional<Combiner> combiner_of(Op op) {
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::WrapAdd:
    case Op::WrapSubtract: return Combiner::Sum;
    case Op::Multiply:
    case Op::WrapMultiply: return Combiner::Product;
    case Op::BitAnd: return Combiner::BitAnd;
    case Op::BitOr: return Combiner::BitOr;
    case Op::BitXor: return Combiner::BitXor;
    default: return std::nullopt;
  }
}

bool wraps(Op op) { return op == Op::WrapAdd || op == Op::WrapSubtract || op == Op::WrapMultiply; }

// A comparison is made in a type that holds both sides, or else in fractions.
const ExprPtr& as_compared(const ExprPtr& side) {
  const bool widens =
      side->is(Op::Convert) && (ir::is_exact_conversion(*side) ||
                                (ir::is_fraction(side->type) && !ir::is_fraction(side->operands[0]->type)));
  return widens ? as_compared(side->operands[0]) : side;
}

}  // namespace

Combiner Step::combiner() const { return combiner_of(op).value(); }

bool Step::can_mix_with(const Step& other) const {
  return combiner() == other.combiner() && wraps(op) == wraps(other.op) && term->type == other.term->type;
}

std::optional<std::vector<Step>> steps_from(VariableId variable, const ExprPtr& value,
                                            const Depends& depends) {
  if (variable_of(*value) == variable) return std::vector<Step>{};
  if (value->is(Op::Convert) && ir::is_integer(value->type) && ir::is_integer(value->operands[0]->type))
    return steps_from(variable, value->operands[0], depends);
  if (!value->as<Op>() || !combiner_of(*value->as<Op>())) return std::nullopt;
  const bool is_on_left = depends(*value->operands[0]);
  const ExprPtr& term = value->operands[is_on_left ? 1 : 0];
  if (depends(*term) || (!is_on_left && (value->is(Op::Subtract) || value->is(Op::WrapSubtract))))
    return std::nullopt;
  std::optional<std::vector<Step>> steps = steps_from(variable, value->operands[is_on_left ? 0 : 1], depends);
  if (steps) steps->push_back({*value->as<Op>(), term});
  return steps;
}

std::optional<Extreme> as_extreme(VariableId variable, const ExprPtr& effect, const Depends& depends) {
  ExprPtr comparison;
  ir::for_each_node(effect, [&](const ExprPtr& node) {
    const bool orders = node->is(Op::Less) || node->is(Op::LessEqual);
    if (!comparison && orders && depends(*node->operands[0]) != depends(*node->operands[1]))
      comparison = node;
  });
  if (!comparison) return std::nullopt;
  const bool takes_if = variable_of(*assuming(effect, *comparison, true)) != variable;
  if (variable_of(*assuming(effect, *comparison, !takes_if)) != variable) return std::nullopt;

  std::vector<ExprPtr> values;
  const ExprPtr condition = when_changed(assuming(effect, *comparison, takes_if), variable, &values);
  const bool key_is_left = depends(*comparison->operands[1]);
  const ExprPtr& key = as_compared(comparison->operands[key_is_left ? 0 : 1]);
  const ExprPtr& compared = comparison->operands[key_is_left ? 1 : 0];
  const ExprPtr& held = as_compared(compared);
  const auto has_the_key = [&](const ExprPtr& value) {
    return !depends(*value) && are_same_if_defined(as_compared(substituted(held, variable, value)), key);
  };
  if (values.empty() || depends(*condition) || !ir::reads(held, variable) ||
      !std::ranges::all_of(values, has_the_key))
    return std::nullopt;
  return Extreme{.order = key_is_left == takes_if ? Combiner::Least : Combiner::Greatest,
                 .takes_ties = comparison->is(Op::LessEqual) == takes_if,
                 .takes_nan = !takes_if && ir::is_fraction(held->type),
                 .is_rounded = ir::is_fraction(compared->type) && !ir::is_fraction(held->type),
                 .comparison = comparison,
                 .takes_if = takes_if,
                 .held_key = variable_of(*held) == variable ? nullptr : held,
                 .value = values.front(),
                 .condition = condition};
}

ExprPtr is_orderly(const Extreme& extreme, const ExprPtr& key) {
  if (extreme.is_rounded)
    return is_within(key, ir::exact_integers(extreme.comparison->operands[0]->primitive()));
  return extreme.takes_nan ? is_equal(key, key) : nullptr;
}

std::string noun_for(Combiner combiner) {
  switch (combiner) {
    case Combiner::Sum: return "a sum";
    case Combiner::Product: return "a product";
    case Combiner::Least: return "a minimum";
    case Combiner::Greatest: return "a maximum";
    default: return "a combination of bits";
  }
}

}  // namespace percuda::parallel
