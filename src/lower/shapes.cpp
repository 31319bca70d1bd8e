#include "src/lower/shapes.hpp"

#include <algorithm>

namespace percuda::core {

bool is_array(const ast::Expr& expr) {
  const auto* variable = expr.as<ast::Variable>();
  return expr.as<ast::ArrayDeref>() || (variable && variable->name.starts_with('@'));
}

bool is_argument_array(const ast::Expr& expr) {
  const auto* variable = expr.as<ast::Variable>();
  return variable && variable->name == "@_";
}

bool takes_list(const ast::Expr& target) {
  if (const auto* declared = target.as<ast::Declaration>()) {
    return declared->parenthesised || takes_list(*declared->targets.front());
  }
  return target.as<ast::List>() || target.as<ast::Slice>() || is_array(target);
}

bool may_be_list(const ast::Expr& expr) {
  if (const auto* comma = expr.as<ast::List>()) {
    return comma->items.size() != 1 || may_be_list(*comma->items[0]);
  }
  if (const auto* choice = expr.as<ast::Ternary>()) {
    return may_be_list(*choice->if_true) || may_be_list(*choice->if_false);
  }
  if (const auto* binary = expr.as<ast::Binary>()) {
    if (short_circuit_form(binary->op)) return may_be_list(*binary->right);
    return binary->op == ast::BinaryOp::Range || binary->op == ast::BinaryOp::Repeat;
  }
  return is_array(expr) || expr.as<ast::Slice>() || expr.as<ast::Call>() || expr.as<ast::Do>();
}

bool may_be_long(const ast::Expr& expr) {
  if (const auto* comma = expr.as<ast::List>()) {
    return std::any_of(comma->items.begin(), comma->items.end(),
                       [](const ast::ExprPtr& item) { return may_be_long(*item); });
  }
  if (const auto* call = expr.as<ast::Call>()) {
    return call->name == "map" || call->name == "grep" || call->name == "reverse" || call->name == "keys";
  }
  const auto* binary = expr.as<ast::Binary>();
  return is_array(expr) || (binary && binary->op == ast::BinaryOp::Range);
}

std::vector<ast::ExprPtr> flatten(const ast::ExprPtr& expr) {
  const auto* comma = expr->as<ast::List>();
  if (!comma) return {expr};
  std::vector<ast::ExprPtr> items;
  for (const ast::ExprPtr& item : comma->items) {
    const std::vector<ast::ExprPtr> inner = flatten(item);
    items.insert(items.end(), inner.begin(), inner.end());
  }
  return items;
}

std::optional<std::string> literal_text(const ast::Expr& expr) {
  const auto* literal = expr.as<ast::StringLiteral>();
  if (!literal) return std::nullopt;
  std::string text;
  for (const auto& part : literal->parts) {
    if (!std::holds_alternative<std::string>(part)) return std::nullopt;
    text += std::get<std::string>(part);
  }
  return text;
}

std::optional<Form> short_circuit_form(ast::BinaryOp op) {
  if (op == ast::BinaryOp::And) return Form::And;
  if (op == ast::BinaryOp::Or) return Form::Or;
  if (op == ast::BinaryOp::DefinedOr) return Form::DefinedOr;
  return std::nullopt;
}

}  // namespace percuda::core
