#include "src/loops/tree.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "src/core/fold.hpp"

namespace percuda::loops {

ExprPtr read(VariableId variable) { return core::make({}, core::Read{variable}); }
ExprPtr integer(Int128 value) { return core::make_integer({}, value); }

ExprPtr apply(Operator op, std::vector<ExprPtr> operands, bool use_integer) {
  const Span span = operands.front()->span.source ? operands.front()->span : operands.back()->span;
  return core::make(span, core::Apply{op, use_integer}, std::move(operands));
}

ExprPtr plus(const ExprPtr& left, const ExprPtr& right) {
  if (is_integer(*left, 0)) return right;
  return is_integer(*right, 0) ? left : apply(Operator::Add, {left, right});
}

ExprPtr times(const ExprPtr& left, const ExprPtr& right) {
  if (is_integer(*left, 1) || is_integer(*right, 0)) return right;
  return is_integer(*right, 1) || is_integer(*left, 0) ? left : apply(Operator::Multiply, {left, right});
}

ExprPtr element(const ExprPtr& array, const ExprPtr& index) {
  return core::make(array->span, Form::Element, {array, index});
}

Stmt assign(VariableId variable, ExprPtr value, Span span) {
  return {span, core::Assign{variable, std::move(value)}};
}

Stmt step_up(VariableId cursor, Span span) { return assign(cursor, plus(read(cursor), integer(1)), span); }

Stmt store_in_slot(VariableId slot, ExprPtr value, Span span) {
  return {span, core::Store{element(read(slot), integer(0)), std::move(value)}};
}

Stmt when(const ExprPtr& condition, Block then, Span span) {
  return {span, core::If{condition, std::move(then)}};
}

Stmt give_up(Span span) { return {span, core::Die{{"this loop must run serially"}, {}, Code::Internal}}; }

Stmt give_up_unless(const ExprPtr& is_safe, Span span) {
  return {span, core::If{is_safe, {}, {give_up(span)}}};
}

std::optional<VariableId> variable_of(const Expr& expr) {
  const auto* named = expr.as<core::Read>();
  return named ? std::optional(named->variable) : std::nullopt;
}

bool is_integer(const Expr& expr, Int128 value) {
  return core::constant_number(expr) == Number::integer(value);
}

bool any_node(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) || std::any_of(expr.operands.begin(), expr.operands.end(),
                                   [&](const ExprPtr& operand) { return any_node(*operand, test); });
}

bool mentions(const Expr& expr, VariableId variable) {
  return any_node(expr, [&](const Expr& node) { return variable_of(node) == variable; });
}

bool mentions(const Expr& expr, const Variables& variables) {
  return any_node(expr, [&](const Expr& node) {
    return node.as<core::Read>() && variables.contains(*variable_of(node));
  });
}

Variables variables_in(const Expr& expr) {
  Variables used;
  if (const std::optional<VariableId> variable = variable_of(expr)) used.insert(*variable);
  for (const ExprPtr& operand : expr.operands) used.merge(variables_in(*operand));
  return used;
}

bool is_loop(const Stmt& stmt) { return stmt.as<core::Loop>() || stmt.as<core::Count>(); }

bool sets(const Stmt& stmt, VariableId variable) {
  return std::ranges::count(core::variables_set_by(stmt), variable) > 0;
}

bool replaces_all(const core::Edit& edit) {
  const std::vector<ExprPtr>& parts = edit.operands;
  return edit.how == core::Edit::How::Splice && is_integer(*parts[1], 0) && parts[2]->is(Form::Length) &&
         core::same(*parts[2]->operands[0], *parts[0]);
}

bool any_stmt(const Block& block, const std::function<bool(const Stmt&)>& test) {
  bool found = false;
  core::for_each_stmt(block, [&](const Stmt& stmt) { found = found || test(stmt); });
  return found;
}

Variables assigned_in(const Block& block) {
  Variables assigned;
  core::for_each_stmt(block, [&](const Stmt& stmt) {
    for (const VariableId variable : core::variables_set_by(stmt)) assigned.insert(variable);
  });
  return assigned;
}

Variables read_in(const Block& block) {
  Variables used;
  core::for_each_stmt(block, [&](const Stmt& stmt) {
    core::for_each_node(stmt, [&](const Expr& node) {
      if (const auto variable = variable_of(node)) used.insert(*variable);
    });
  });
  return used;
}

std::set<LabelId> labels_left_by(const Block& block) {
  std::set<LabelId> own;
  std::set<LabelId> left;
  core::for_each_stmt(block, [&](const Stmt& stmt) {
    if (const auto* region = stmt.as<core::Region>()) own.insert(region->label);
    const auto* leave = stmt.as<core::Leave>();
    if (leave && !own.contains(leave->label)) left.insert(leave->label);
  });
  return left;
}

std::optional<Path> path_of(const Expr& expr) {
  if (const auto variable = variable_of(expr)) return Path{*variable};
  if (expr.is(Form::ArrayIn)) return path_of(*expr.operands[0]);
  std::optional<Path> path = expr.is(Form::Element) ? path_of(*expr.operands[0]) : std::nullopt;
  if (path) path->subscripts.push_back(expr.operands[1]);
  return path;
}

ExprPtr replaced(const ExprPtr& expr, const Replacement& replacement) {
  if (ExprPtr other = replacement(expr)) return other;
  std::vector<ExprPtr> operands;
  operands.reserve(expr->operands.size());
  for (const ExprPtr& operand : expr->operands) operands.push_back(replaced(operand, replacement));
  return operands == expr->operands ? expr : core::make(expr->span, expr->node, std::move(operands));
}

ExprPtr substituted(const ExprPtr& expr, VariableId variable, const ExprPtr& value) {
  return replaced(expr,
                  [&](const ExprPtr& node) { return variable_of(*node) == variable ? value : nullptr; });
}

void rename(Block& block, const std::map<VariableId, VariableId>& names) {
  replace_expressions(block, [&](const ExprPtr& node) {
    const auto found = node->as<core::Read>() ? names.find(*variable_of(*node)) : names.end();
    return found == names.end() ? nullptr : core::make(node->span, core::Read{found->second});
  });
  rewrite_statements(block, [&](Stmt stmt, Block& out) {
    VariableId* set = nullptr;
    if (auto* assigned = std::get_if<core::Assign>(&stmt.node)) set = &assigned->variable;
    if (auto* count = std::get_if<core::Count>(&stmt.node)) set = &count->counter;
    if (set && names.contains(*set)) *set = names.at(*set);
    out.push_back(std::move(stmt));
  });
}

void replace_expressions(Block& block, const Replacement& replacement) {
  for (Stmt& stmt : block) {
    for (ExprPtr* expr : expressions_in(stmt)) *expr = replaced(*expr, replacement);
    for (Block* inner : blocks_in(stmt)) replace_expressions(*inner, replacement);
  }
}

void rewrite_statements(Block& block, const std::function<void(Stmt, Block&)>& rewrite) {
  for (Stmt& stmt : std::exchange(block, {})) {
    for (Block* inner : blocks_in(stmt)) rewrite_statements(*inner, rewrite);
    rewrite(std::move(stmt), block);
  }
}

void append(Block& block, Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

Names::Names(core::Kernel& kernel) : kernel_(kernel) {
  const auto note = [&](const Stmt& stmt) {
    if (const auto* region = stmt.as<core::Region>()) {
      next_label_ = std::max(next_label_, static_cast<std::uint32_t>(region->label) + 1);
    }
  };
  core::for_each_stmt(kernel.body, note);
  for (const core::Sub& sub : kernel.subs) core::for_each_stmt(sub.body, note);
}

VariableId Names::declare(std::string name) {
  kernel_.variables.push_back({std::move(name)});
  return static_cast<VariableId>(kernel_.variables.size() - 1);
}

std::string Names::of(VariableId variable) const {
  return has_name(variable) ? kernel_[variable].name : "its result";
}

std::string Names::of_array(const Expr& array) const {
  const std::optional<VariableId> variable = variable_of(array);
  return variable && has_name(*variable) ? of(*variable) : quoted(array.span, "a list");
}

std::string quoted(Span span, const std::string& otherwise) {
  constexpr std::size_t longest = 48;
  const std::string_view text = span.text();
  const bool reads_well =
      !text.empty() && text.size() <= longest && text.find('\n') == std::string_view::npos;
  return reads_well ? std::string(text) : otherwise;
}

}  // namespace percuda::loops
