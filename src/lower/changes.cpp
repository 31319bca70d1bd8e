#include "src/lower/changes.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "src/syntax/children.hpp"
#include "src/syntax/spellings.hpp"

namespace percuda {
namespace {

// Whether the expression is the variable or part of its array, so that changing it changes the variable.
bool is_part_of(const ast::Expr& expr, const std::string& name) {
  if (const auto* variable = expr.as<ast::Variable>()) {
    const bool is_qualified = variable->name[0] == name[0] && variable->name.ends_with("::" + name.substr(1));
    return variable->name == name || is_qualified;
  }
  const std::vector<const ast::Expr*> inner = ast::children_of(expr).expressions;
  if (expr.as<ast::List>() || expr.as<ast::Ternary>()) {
    return std::ranges::any_of(inner, [&](const ast::Expr* item) { return is_part_of(*item, name); });
  }
  const bool selects = expr.as<ast::Element>() || expr.as<ast::Slice>() || expr.as<ast::ArrayDeref>() ||
                       expr.as<ast::LastIndex>() || expr.as<ast::HashElement>() ||
                       expr.as<ast::HashSlice>() || expr.as<ast::HashDeref>();
  return selects && is_part_of(*inner.front(), name);
}

// What the expression itself changes, or null.
const ast::Expr* changed_by(const ast::Expr& expr) {
  constexpr std::array<std::string_view, 9> changers{"push",  "pop",    "shift", "unshift", "splice",
                                                     "undef", "delete", "chomp", "chop"};
  if (const auto* assignment = expr.as<ast::Assignment>()) return assignment->target.get();
  if (const auto* unary = expr.as<ast::Unary>()) {
    return ast::is_increment(unary->op) ? unary->operand.get() : nullptr;
  }
  const auto* call = expr.as<ast::Call>();
  const bool changes =
      call && !call->arguments.empty() && std::ranges::find(changers, call->name) != changers.end();
  return changes ? call->arguments.front().get() : nullptr;
}

class ChangeFinder {
 public:
  ChangeFinder(const std::string& name, Span definition) : name_(name), definition_(definition) {}

  std::optional<Span> search(const ast::Block& block, bool is_outermost) {
    const bool was_hidden = is_hidden_;
    for (const ast::Stmt& stmt : block.statements) {
      if (const auto* loop = stmt.as<ast::Foreach>(); loop && !is_hidden_ && is_part_of(*loop->list, name_)) {
        const std::string_view text = loop->variable ? loop->variable->span.text() : "$_";
        note(find_change(loop->body, std::string(text.substr(std::min(text.rfind('$'), text.size())))));
      }
      visit(ast::children_of(stmt));
      if (is_outermost) is_hidden_ = false;
    }
    is_hidden_ = was_hidden;
    return found_;
  }

 private:
  void note(std::optional<Span> change) {
    if (!found_ && !is_hidden_) found_ = change;
  }

  void visit(const ast::Children& children) {
    for (const ast::Expr* expr : children.expressions) visit(*expr);
    for (const ast::Block* block : children.blocks) search(*block, false);
    for (const ast::Sub* sub : children.subs) {
      const auto hides = [&](const ast::Parameter& parameter) { return parameter.name == name_; };
      if (sub->signature && std::ranges::any_of(*sub->signature, hides)) continue;
      // A kernel that tries is refused when it is lowered.
      if (ast::kernel_attribute(*sub)) continue;
      if (sub->unparsed) note(find_mention(sub->span, name_));
      search(sub->body, false);
    }
  }

  void visit(const ast::Expr& expr) {
    const ast::Expr* target = changed_by(expr);
    if (target && target->span != definition_ && is_part_of(*target, name_)) note(expr.span);
    if (const auto* declaration = expr.as<ast::Declaration>();
        declaration && declaration->declarator == ast::Declarator::My) {
      is_hidden_ |= std::ranges::any_of(declaration->targets,
                                        [&](const ast::ExprPtr& own) { return is_part_of(*own, name_); });
    }
    visit(ast::children_of(expr));
  }

  const std::string& name_;
  Span definition_;
  bool is_hidden_ = false;  // By a `my` of the same name.
  std::optional<Span> found_;
};

}  // namespace

std::optional<Span> find_mention(Span within, const std::string& name) {
  const std::string_view bare_name = std::string_view(name).substr(1);
  const std::string_view text = within.text();
  for (std::size_t at = text.find(bare_name, 1); at != std::string_view::npos;
       at = text.find(bare_name, at + 1)) {
    const std::size_t end = at + bare_name.size();
    const bool ends_word =
        end == text.size() || (std::isalnum(static_cast<unsigned char>(text[end])) == 0 && text[end] != '_');
    if (ends_word && std::string_view("$@%#{").find(text[at - 1]) != std::string_view::npos) {
      return Span{within.source, static_cast<std::uint32_t>(within.begin + at - 1),
                  static_cast<std::uint32_t>(within.begin + end)};
    }
  }
  return std::nullopt;
}

std::optional<Span> find_change(const ast::Block& code, const std::string& name, Span definition) {
  return ChangeFinder(name, definition).search(code, true);
}

}  // namespace percuda
