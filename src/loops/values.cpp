#include "src/loops/values.hpp"

#include <cmath>

#include "src/core/fold.hpp"

namespace percuda::loops {
namespace {

Scalar element_value(const Expr& expr, Values& values) {
  const std::optional<Path> path = path_of(expr);
  if (!path) return std::nullopt;
  std::vector<std::int64_t> indices;
  for (const ExprPtr& subscript : path->subscripts) {
    const std::optional<std::int64_t> index = as_whole(evaluate(*subscript, values));
    if (!index) return std::nullopt;
    indices.push_back(*index);
  }
  return values.element(path->root, indices);
}

bool is_exact_everywhere(const Expr& expr) {
  const auto* call = expr.as<core::CallBuiltin>();
  if (!call)
    return expr.as<core::Apply>() || expr.is(Form::Choice) || expr.is(Form::And) || expr.is(Form::Or);
  const std::string_view name = call->builtin->c_name;
  return name == "sqrt" || name == "floor" || name == "ceil";
}

}  // namespace

Scalar Values::number(VariableId variable) {
  const auto found = derived_.find(variable);
  return found == derived_.end() ? given(variable) : found->second;
}

Scalar evaluate(const Expr& expr, Values& values) {
  if (const auto* constant = expr.as<core::Constant>()) return constant->value;
  if (const std::optional<VariableId> variable = variable_of(expr)) return values.number(*variable);
  if (expr.is(Form::Element)) return element_value(expr, values);
  if (expr.is(Form::Length)) {
    const std::optional<Path> path = path_of(*expr.operands[0]);
    const auto extent = path ? values.extent(path->root, path->subscripts.size()) : std::nullopt;
    return extent ? Scalar(Number::integer(*extent)) : std::nullopt;
  }
  if (!is_exact_everywhere(expr)) return std::nullopt;

  std::vector<ExprPtr> operands;
  for (const ExprPtr& operand : expr.operands) {
    const Scalar value = evaluate(*operand, values);
    if (!value) return std::nullopt;
    operands.push_back(core::make({}, core::Constant{value}));
  }
  const Scalar result = core::constant_number(*core::make({}, expr.node, std::move(operands)));
  const bool may_differ = expr.is(Operator::Power) || !values.rounds_as_perl();
  return result && !result->is_integer() && may_differ ? std::nullopt : result;
}

std::optional<std::int64_t> as_whole(const Scalar& number) {
  if (!number) return std::nullopt;
  const double value = number->as_double();
  if (value != std::trunc(value) || !(std::fabs(value) < 0x1p53)) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

std::optional<std::int64_t> count_trips(const Range& range, Values& values) {
  const std::optional<std::int64_t> first = as_whole(evaluate(*range.first, values));
  const std::optional<std::int64_t> step = as_whole(evaluate(*range.step, values));
  const Scalar limit = evaluate(*range.limit, values);
  const int sign = range.test == Operator::Less || range.test == Operator::LessEqual ? 1 : -1;
  if (!first || !step || !limit || *step * sign <= 0) return std::nullopt;

  const bool is_strict = range.test == Operator::Less || range.test == Operator::Greater;
  const double bound = sign * limit->as_double();
  const auto last = as_whole(Number::fraction(is_strict ? std::ceil(bound) - 1 : std::floor(bound)));
  if (!last) return std::nullopt;
  const std::int64_t distance = *last - sign * *first;
  return distance < 0 ? 0 : distance / (*step * sign) + 1;
}

}  // namespace percuda::loops
