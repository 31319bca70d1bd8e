#include "src/lower/shapes.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "src/syntax/children.hpp"
#include "src/syntax/spellings.hpp"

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
  return takes_list(expr) || expr.as<ast::Call>() || expr.as<ast::CodeCall>() || expr.as<ast::Do>() ||
         expr.as<ast::Eval>();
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

const ast::Expr* sole_expression(const ast::Block& block) {
  const auto* only = block.statements.size() == 1 ? block.statements[0].as<ast::ExprStmt>() : nullptr;
  return only ? only->expr.get() : nullptr;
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

namespace {

bool takes_argument(const ast::Expr& expr) {
  const auto* called = expr.as<ast::Call>();
  return called && called->arguments.empty() && (called->name == "shift" || called->name == "pop");
}

bool uses_arguments(const ast::Children& code) {
  const auto in_expression = [](const ast::Expr* expr) {
    return takes_argument(*expr) || is_argument_array(*expr) || uses_arguments(ast::children_of(*expr));
  };
  const auto in_block = [](const ast::Block* block) {
    return std::ranges::any_of(block->statements,
                               [](const ast::Stmt& stmt) { return uses_arguments(ast::children_of(stmt)); });
  };
  return std::ranges::any_of(code.expressions, in_expression) || std::ranges::any_of(code.blocks, in_block);
}

bool may_change(const ast::Children& code, bool counts_variables);

bool may_change(const ast::Expr& expr, bool counts_variables) {
  constexpr std::array<std::string_view, 6> harmless{"die", "croak", "confess", "defined", "ref", "scalar"};
  const auto* unary = expr.as<ast::Unary>();
  const auto* assignment = expr.as<ast::Assignment>();
  const auto* called = expr.as<ast::Call>();
  const ast::Expr* target = assignment                              ? assignment->target.get()
                            : unary && ast::is_increment(unary->op) ? unary->operand.get()
                                                                    : nullptr;
  const bool is_variable = target && target->as<ast::Variable>() && !takes_list(*target);
  return (target && !target->as<ast::Declaration>() && (counts_variables || !is_variable)) ||
         (called && !takes_argument(expr) && std::ranges::count(harmless, called->name) == 0) ||
         expr.as<ast::CodeCall>() || may_change(ast::children_of(expr), counts_variables);
}

bool may_change(const ast::Stmt& stmt, bool counts_variables) {
  return stmt.as<ast::Foreach>() || may_change(ast::children_of(stmt), counts_variables);
}

bool may_change(const ast::Children& code, bool counts_variables) {
  const auto in_stmt = [&](const ast::Stmt& stmt) { return may_change(stmt, counts_variables); };
  return std::ranges::any_of(code.expressions,
                             [&](const ast::Expr* expr) { return may_change(*expr, counts_variables); }) ||
         std::ranges::any_of(code.blocks, [&](const ast::Block* block) {
           return std::ranges::any_of(block->statements, in_stmt);
         });
}

bool needs_scope(const ast::Children& children) {
  const auto is_scoped = [](const ast::Expr* expr) {
    return expr->as<ast::Eval>() || needs_scope(ast::children_of(*expr));
  };
  return !children.subs.empty() || std::ranges::any_of(children.expressions, is_scoped) ||
         std::ranges::any_of(children.blocks, [](const ast::Block* block) { return has_own_scope(*block); });
}

}  // namespace

// What needs a scope gives one to each block around it too.
bool has_own_scope(const ast::Block& block) {
  return block.statements.size() > 1 ||
         (!block.statements.empty() && needs_scope(ast::children_of(block.statements.front())));
}

void for_each_expr(const ast::Children& children, const std::function<void(const ast::Expr&)>& visit) {
  for (const ast::Expr* expr : children.expressions) {
    visit(*expr);
    for_each_expr(ast::children_of(*expr), visit);
  }
  std::vector<const ast::Block*> blocks = children.blocks;
  for (const ast::Sub* sub : children.subs) {
    blocks.push_back(&sub->body);
    for (std::size_t at = 0; sub->signature && at < sub->signature->size(); ++at) {
      if (const ast::ExprPtr& value = (*sub->signature)[at].default_value)
        for_each_expr({.expressions = {value.get()}}, visit);
    }
  }
  for (const ast::Block* block : blocks) {
    for (const ast::Stmt& stmt : block->statements) for_each_expr(ast::children_of(stmt), visit);
  }
}

bool mentions(const ast::Sub& sub, const std::string& name) {
  bool found = false;
  for_each_expr({.subs = {&sub}}, [&](const ast::Expr& expr) {
    if (const auto* variable = expr.as<ast::Variable>()) found |= variable->name == name;
    if (const auto* called = expr.as<ast::Call>()) found |= "&" + called->name == name;
    if (const auto* named = expr.as<ast::SubReference>()) found |= "&" + named->name == name;
  });
  return found;
}

const ast::Declaration* local_in(const ast::Expr& expr) {
  const auto* assignment = expr.as<ast::Assignment>();
  const auto* declared = (assignment && !assignment->op ? *assignment->target : expr).as<ast::Declaration>();
  return declared && declared->declarator == ast::Declarator::Local ? declared : nullptr;
}

const ast::Declaration* state_in(const ast::Expr& expr) {
  const auto* declared = expr.as<ast::Declaration>();
  return declared && declared->declarator == ast::Declarator::State ? declared : nullptr;
}

namespace {

std::vector<ast::ExprPtr> targets_of(const ast::Expr& expr) {
  const auto* step = expr.as<ast::Unary>();
  if (const auto* assignment = expr.as<ast::Assignment>()) return flatten(assignment->target);
  return step && ast::is_increment(step->op) ? flatten(step->operand) : std::vector<ast::ExprPtr>{};
}

}  // namespace

bool assigns_to(const ast::Block& block, const std::string& name) {
  bool found = false;
  for_each_expr({.blocks = {&block}}, [&](const ast::Expr& expr) {
    for (const ast::ExprPtr& item : targets_of(expr))
      found |= item->as<ast::Variable>() && item->as<ast::Variable>()->name == name;
  });
  return found;
}

bool assigns_to_arguments(const ast::Sub& sub) {
  bool found = false;
  for_each_expr({.subs = {&sub}}, [&](const ast::Expr& expr) {
    for (const ast::ExprPtr& item : targets_of(expr)) {
      const ast::Expr* array = item->as<ast::Element>() ? item->as<ast::Element>()->array.get()
                               : item->as<ast::Slice>() ? item->as<ast::Slice>()->array.get()
                                                        : nullptr;
      found |= array && is_argument_array(*array);
    }
  });
  return found;
}

bool uses_arguments_from(const ast::Sub& sub, Span statement) {
  return std::ranges::any_of(sub.body.statements, [&](const ast::Stmt& stmt) {
    return stmt.span.begin >= statement.begin && uses_arguments(ast::children_of(stmt));
  });
}

bool keeps_using_arguments(const ast::Sub& sub, bool counts_variables) {
  const auto rest = std::ranges::find_if(
      sub.body.statements, [&](const ast::Stmt& stmt) { return may_change(stmt, counts_variables); });
  return rest != sub.body.statements.end() && uses_arguments_from(sub, rest->span);
}

}  // namespace percuda::core
