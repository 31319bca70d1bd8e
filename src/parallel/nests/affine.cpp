#include "src/parallel/nests/affine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/analysis/uses.hpp"

namespace percuda::parallel::nests {
namespace {

using ir::Polynomial;

// So that no sum of small multiples of parameters and counters can overflow.
constexpr Int128 greatest_parameter = Int128{1} << 40;
constexpr std::int64_t greatest_stride = 1 << 16;

// The integer that a fraction was made from, or null.
ExprPtr as_integer(const ExprPtr& number) {
  if (ir::is_integer(number->type)) return number;
  if (number->is(Op::Convert) && ir::is_integer(number->operands[0]->type))
    return number->primitive() == Primitive::F64 ? number->operands[0] : nullptr;
  const auto* known = ir::is_fraction(number->type) ? number->as<ir::Constant>() : nullptr;
  const double value = known ? known->value.as_double() : NAN;
  return value == std::trunc(value) && std::fabs(value) < 0x1p28 ? word(static_cast<Int128>(value)) : nullptr;
}

}  // namespace

Affine::Affine(ir::Kernel& kernel, Control& control, const Block& entry, const Stmt& nest)
    : kernel_(kernel),
      control_(control),
      written_(ir::arrays_written_in({&nest, 1})),
      changing_(ir::variables_set_in({&nest, 1})),
      evaluator_(kernel, definitions_, written_) {
  for (const Stmt& stmt : entry) {
    const auto* definition = stmt.as<ir::Assign>();
    if (!definition || !ir::is_integer(definition->value->type)) continue;
    const ir::Symbolic value = evaluator_.value_of(definition->value, values_);
    values_.erase(definition->variable);
    const bool reads_only_constants = !any_node(definition->value, [&](const ir::Expr& node) {
      return node.as<ir::Read>() && changing_.contains(*variable_of(node));
    });
    if (value.is_plain() && reads_only_constants) values_[definition->variable] = value;
  }
  for (const VariableId variable : changing_) values_[variable] = {};
}

VariableId Affine::add_counter(std::string name) {
  const VariableId counter = ir::add_variable(kernel_, std::move(name), Primitive::I64);
  counters_.insert(counter);
  values_[counter] = ir::Symbolic::of(Polynomial(counter));
  return counter;
}

bool Affine::is_stable(const ExprPtr& expr) const {
  return !any_node(expr, [&](const ir::Expr& node) {
    if (node.as<ir::Read>()) return changing_.contains(*variable_of(node));
    const auto is_written = [&](ArrayId origin) { return written_.contains(origin); };
    return node.is(Op::Load) && std::ranges::any_of(node.operands[0]->array_type().origins, is_written);
  });
}

bool Affine::is_counter(ir::Atom atom) const {
  return !atom.array && counters_.contains(static_cast<VariableId>(atom.position));
}

std::optional<Polynomial> Affine::polynomial_of(const ExprPtr& expr) {
  if (!ir::is_integer(expr->type) || !is_stable(expr)) return std::nullopt;
  const ir::Symbolic value = evaluator_.value_of(expr, values_);
  const auto is_linear = [&](const auto& term) {
    const auto counters = std::ranges::count_if(term.first, [&](ir::Atom atom) { return is_counter(atom); });
    return counters <= 1 && (term.first.empty() || std::abs(term.second) <= greatest_stride);
  };
  return value.is_plain() && std::ranges::all_of(value.exact->terms(), is_linear) ? value.exact
                                                                                  : std::nullopt;
}

bool Affine::has_counter(const Polynomial& polynomial) const {
  return polynomial.has_atom([&](ir::Atom atom) { return is_counter(atom); });
}

bool Affine::is_affine(const Polynomial& polynomial) const {
  return std::ranges::all_of(polynomial.terms(), [&](const auto& term) {
    return term.first.size() <= 1 ||
           std::ranges::none_of(term.first, [&](ir::Atom atom) { return is_counter(atom); });
  });
}

VariableId Affine::add_parameter(const ExprPtr& value) {
  const std::optional<VariableId> named = variable_of(*value);
  const ExprPtr held = control_.hold(ir::convert(Primitive::I64, value));
  control_.require(is_within(value->as<ir::Constant>() ? held : ir::with_range(held, value->range),
                             {-greatest_parameter, greatest_parameter}));
  return control_.variable(named ? kernel_[*named].name : "", held);
}

VariableId Affine::parameter_for(const std::vector<ir::Atom>& product) {
  if (const auto known = parameters_.find(product); known != parameters_.end()) return known->second;
  Polynomial whole(1);
  for (const ir::Atom atom : product) whole = whole * Polynomial(atom);
  const VariableId made = add_parameter(control_.value_of(whole, definitions_));
  values_[made] = ir::Symbolic::of(whole);
  values_[made].invariant = ir::read(kernel_, made);
  return parameters_[product] = made;
}

ExprPtr Affine::to_expr(const Polynomial& polynomial) {
  Polynomial named;
  for (const auto& [atoms, factor] : polynomial.terms()) {
    Polynomial term(factor);
    for (const ir::Atom atom : atoms)
      term = term * (is_counter(atom) ? Polynomial(atom) : Polynomial(parameter_for({atom})));
    named = named + term;
  }
  return named.to_expr(kernel_);
}

isl::pw_aff Affine::value_of(const Polynomial& affine, const Scope& scope) {
  isl::pw_aff sum = constant(scope.domain, affine.constant_term());
  for (const auto& [atoms, factor] : affine.terms()) {
    if (atoms.empty()) continue;
    const auto counter = std::ranges::find(scope.counters, atoms.front(), ir::Atom::of);
    const isl::pw_aff value = is_counter(atoms.front())
                                  ? dimension(scope.domain, counter - scope.counters.begin())
                                  : parameter(scope.domain, parameter_for(atoms));
    sum = sum.add(value.scale(factor));
  }
  return sum;
}

std::optional<isl::pw_aff> Affine::value_of_division(const ir::Expr& expr, const Scope& scope) {
  const ir::Range divisor = expr.operands[1]->range;
  const std::optional<isl::pw_aff> dividend = divisor.is_single() && divisor.within({1, greatest_stride})
                                                  ? value_of(expr.operands[0], scope)
                                                  : std::nullopt;
  if (!dividend) return std::nullopt;
  const auto amount = static_cast<long>(divisor.least);
  if (expr.is(Op::Modulo)) return dividend->mod(amount);
  const isl::pw_aff by = constant(scope.domain, amount);
  return expr.is(Op::Remainder) ? dividend->tdiv_r(by) : dividend->tdiv_q(by);
}

std::optional<isl::pw_aff> Affine::value_of(const ExprPtr& expr, const Scope& scope) {
  if (!ir::is_integer(expr->type) || !is_stable(expr)) return std::nullopt;
  if (const std::optional<Polynomial> polynomial = polynomial_of(expr))
    return is_affine(*polynomial) ? std::optional(value_of(*polynomial, scope)) : std::nullopt;
  const std::vector<ExprPtr>& operands = expr->operands;
  if (divides_integers(*expr)) return value_of_division(*expr, scope);
  if (expr->is(Op::Convert)) {
    const bool keeps_value = ir::is_exact_conversion(*expr) || expr->primitive() == Primitive::I64;
    return keeps_value ? value_of(operands[0], scope) : std::nullopt;
  }
  if (!expr->is(Op::Add) && !expr->is(Op::Subtract) && !expr->is(Op::Select)) return std::nullopt;
  const std::optional<isl::pw_aff> left = value_of(operands.rbegin()[1], scope);
  const std::optional<isl::pw_aff> right = left ? value_of(operands.back(), scope) : std::nullopt;
  if (!right) return std::nullopt;
  if (!expr->is(Op::Select)) return expr->is(Op::Add) ? left->add(*right) : left->sub(*right);
  const Branches test = branches_of(operands[0], scope.with(isl::set::universe(scope.domain.space())));
  if (!test.is_exact) return std::nullopt;
  return left->intersect_domain(test.holds).union_add(right->intersect_domain(test.fails));
}

std::optional<isl::set> Affine::comparison(const ir::Expr& test, const Scope& scope) {
  if (!test.is(Op::Less) && !test.is(Op::LessEqual) && !test.is(Op::Equal) && !test.is(Op::NotEqual))
    return std::nullopt;
  const ExprPtr one = as_integer(test.operands[0]);
  const ExprPtr other = as_integer(test.operands[1]);
  if (!one || !other || !is_stable(one) || !is_stable(other)) return std::nullopt;
  // A limit of a type, or the mark of a hole, is too large to be a parameter.
  const auto is_vast = [](const ExprPtr& side) {
    return side->as<ir::Constant>() && !side->range.within({-greatest_parameter, greatest_parameter});
  };
  const auto has_load = [](const ExprPtr& side) {
    return any_node(side, [](const ir::Expr& node) { return node.is(Op::Load); });
  };
  if (is_vast(one) || is_vast(other) || has_load(one) || has_load(other)) return std::nullopt;
  const std::optional<isl::pw_aff> left = value_of(one, scope);
  const std::optional<isl::pw_aff> right = left ? value_of(other, scope) : std::nullopt;
  if (!right) return std::nullopt;
  if (test.is(Op::Less)) return left->lt_set(*right);
  if (test.is(Op::LessEqual)) return left->le_set(*right);
  return test.is(Op::Equal) ? left->eq_set(*right) : left->ne_set(*right);
}

Branches Affine::branches_of(const ExprPtr& condition, const Scope& scope) {
  const isl::set& all = scope.domain;
  const auto opposite = [](const Branches& one) { return Branches{one.fails, one.holds, one.is_exact}; };
  if (const std::optional<bool> truth = ir::constant_truth(*condition)) {
    const Branches always{all, isl::set::empty(all.space()), true};
    return *truth ? always : opposite(always);
  }
  if (condition->is(Op::Not)) return opposite(branches_of(condition->operands[0], scope));
  if (condition->is(Op::And) || condition->is(Op::Or)) {
    const auto turned = [&](const Branches& one) { return condition->is(Op::Or) ? opposite(one) : one; };
    const Branches first = turned(branches_of(condition->operands[0], scope));
    const Branches second = turned(branches_of(condition->operands[1], scope.with(first.holds)));
    return turned(
        {second.holds, first.fails.unite(second.fails).coalesce(), first.is_exact && second.is_exact});
  }
  const std::optional<isl::set> holds = comparison(*condition, scope);
  if (!holds) return {all, all, false};
  return {all.intersect(*holds).coalesce(), all.subtract(*holds).coalesce(), true};
}

}  // namespace percuda::parallel::nests
