#include "src/lower/shapes.hpp"

#include <algorithm>

namespace percuda::core {

bool is_array(const ast::Expr& expr) {
  const auto* variable = expr.as<ast::Variable>();
  return expr.as<ast::ArrayDeref>() || (variable && variable->name.starts_with('@'));
}

bool is_hash(const ast::Expr& expr) {
  const auto* variable = expr.as<ast::Variable>();
  return expr.as<ast::HashDeref>() || (variable && variable->name.starts_with('%'));
}

bool is_argument_array(const ast::Expr& expr) {
  const auto* variable = expr.as<ast::Variable>();
  return variable && variable->name == "@_";
}

bool takes_list(const ast::Expr& target) {
  if (const auto* declared = target.as<ast::Declaration>()) {
    return declared->parenthesised || takes_list(*declared->targets.front());
  }
  return target.as<ast::List>() || target.as<ast::Slice>() || target.as<ast::HashSlice>() ||
         is_array(target) || is_hash(target);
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
  if (const auto* assignment = expr.as<ast::Assignment>()) return takes_list(*assignment->target);
  return takes_list(expr) || expr.as<ast::Call>() || expr.as<ast::CodeCall>() || expr.as<ast::Do>();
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
