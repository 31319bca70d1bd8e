#include "src/lower/constructors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/lower/shapes.hpp"
#include "src/support/text.hpp"
#include "src/syntax/children.hpp"
#include "src/syntax/extents.hpp"
#include "src/syntax/literals.hpp"
#include "src/syntax/unsupported.hpp"

namespace percuda {
namespace {

// The one scalar that is assigned to, with or without `my`.
const ast::Variable* assigned_scalar(const ast::Assignment& assignment) {
  const auto* declaration = assignment.target->as<ast::Declaration>();
  const bool declares_one = declaration && declaration->targets.size() == 1;
  const auto* variable =
      (declares_one ? declaration->targets.front() : assignment.target)->as<ast::Variable>();
  return variable && variable->name.starts_with('$') ? variable : nullptr;
}

class ConstructorFinder {
 public:
  void visit(const ast::Children& children) {
    for (const ast::Expr* expr : children.expressions) visit(*expr, "");
    for (const ast::Sub* sub : children.subs) visit({.blocks = {&sub->body}});
    for (const ast::Block* block : children.blocks) {
      for (const ast::Stmt& stmt : block->statements) visit(ast::children_of(stmt));
    }
  }

  std::vector<Constructor> found;

 private:
  void visit(const ast::Expr& expr, const std::string& name) {
    const auto* assignment = expr.as<ast::Assignment>();
    if (const ast::Variable* variable = assignment ? assigned_scalar(*assignment) : nullptr) {
      visit(*assignment->value, variable->name.substr(1));
      values_[variable->name] = assignment->op ? nullptr : assignment->value;
      return;
    }
    const auto* call = expr.as<ast::Call>();
    if (call && call->method() == "new" && call->arguments.front()->span.text() == "PerCUDA")
      return add(*call, expr.span, name);
    const auto* code = expr.as<ast::Unsupported>();
    if (!code) return visit(ast::children_of(expr));
    if (code->construct == syntax::unsupported::substitution.name) {
      std::erase_if(values_,
                    [&](const auto& value) { return find_mention(expr.span, value.first).has_value(); });
    }
    for (const ast::ExprPtr& operand : code->operands) visit(*operand, "");
  }

  void add(const ast::Call& call, Span span, const std::string& name) {
    Constructor& constructor =
        found.emplace_back(Constructor{name.empty() ? fmt::format("line{}", span.line()) : name, span});
    for (auto next = call.arguments.begin() + 1; next != call.arguments.end(); ++next) {
      if (core::literal_text(**next) == "source" && constructor.options.size() % 2 == 0 &&
          next + 1 != call.arguments.end()) {
        constructor.source = resolved(*++next);
      } else {
        constructor.options.push_back(resolved(*next));
      }
    }
  }

  ast::ExprPtr resolved(const ast::ExprPtr& expr) {
    const auto* variable = expr->as<ast::Variable>();
    return variable && values_[variable->name] ? values_[variable->name] : expr;
  }

  std::map<std::string, ast::ExprPtr> values_;
};

struct BodyText {
  std::string text;
  int first_line;
};

bool interpolates(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '$' || text[at] == '@') return true;
  }
  return false;
}

// `marker` is the `<<` with its tag.
std::optional<BodyText> heredoc_text(Span marker) {
  const std::string_view file = marker.source->text();
  const std::string_view lines = file.substr(std::min(file.find('\n', marker.end), file.size() - 1) + 1);
  std::string_view tag = marker.text().substr(marker.text().find_first_not_of("<~ "));
  const bool is_literal = tag.starts_with('\'') || tag.starts_with('\\');
  tag.remove_prefix(tag.find_first_not_of("'\"\\"));
  tag = tag.substr(0, tag.find_first_of("'\""));
  std::string_view body =
      lines.substr(0, syntax::find_heredoc_end(lines, tag, marker.text()[2] == '~').value_or(0));
  body = body.substr(0, body.rfind(tag));
  if (!is_literal && interpolates(body)) return std::nullopt;
  std::optional<std::string> text = is_literal ? std::string(body) : syntax::decode_escapes(body);
  return text ? std::optional(BodyText{std::move(*text), marker.line() + 1}) : std::nullopt;
}

std::optional<BodyText> body_text(const ast::Expr& source) {
  if (std::optional<std::string> text = core::literal_text(source))
    return BodyText{std::move(*text), source.span.line()};
  const auto* code = source.as<ast::Unsupported>();
  return code && code->construct == syntax::unsupported::heredoc.name ? heredoc_text(source.span)
                                                                      : std::nullopt;
}

const ast::Sub& parse_body(const BodyText& body, const std::string& signature, Span place, Project& project) {
  const std::string text = fmt::format("sub {} {{\n{}\n}}", signature, body.text);
  const ast::Block& parsed = project.parse(place.source->name(), "+" + text, body.first_line - 1);
  const ast::Expr* expr = core::sole_expression(parsed);
  const auto* anonymous = expr ? expr->as<ast::AnonymousSub>() : nullptr;
  if (!anonymous) fail(Code::Syntax, place, "the braces in this kernel's text do not match");
  if (anonymous->sub->unparsed) throw Error(*anonymous->sub->unparsed);
  return *anonymous->sub;
}

bool takes_own_arguments(const ast::Sub& sub) {
  return std::ranges::any_of(sub.body.statements, [](const ast::Stmt& stmt) {
    const auto* plain = stmt.as<ast::ExprStmt>();
    const auto* assignment = plain ? plain->expr->as<ast::Assignment>() : nullptr;
    return assignment &&
           (core::is_argument_array(*assignment->value) || assignment->value->span.text() == "shift");
  });
}

// The parameters are the names in `argument`.
std::string signature_from(const std::vector<ast::ExprPtr>& options) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at + 1 < options.size(); at += 2) {
    const auto* pairs =
        core::literal_text(*options[at]) == "argument" ? options[at + 1]->as<ast::AnonymousArray>() : nullptr;
    if (!pairs) continue;
    const auto items =
        core::flatten(std::make_shared<const ast::Expr>(ast::Expr{{}, ast::List{pairs->items}}));
    for (std::size_t pair = 0; pair < items.size(); pair += 2)
      names.push_back("$" + core::literal_text(*items[pair]).value_or(""));
  }
  return names.empty() ? "" : "(" + joined(names, ", ") + ")";
}

ChosenKernel source_of(const Constructor& constructor, const FileNames& names, Project& project) {
  const ast::Expr& source = *constructor.source;
  const Surroundings surroundings = names.surroundings_of(source.span);
  if (const auto* anonymous = source.as<ast::AnonymousSub>())
    return {{anonymous->sub.get(), surroundings}, source.span};
  const auto* reference = source.as<ast::SubReference>();
  if (const auto named = reference ? names.find_sub(surroundings.scope, reference->name) : std::nullopt) {
    return {*named, named->sub->span};
  }
  const std::optional<BodyText> body = body_text(source);
  if (!body) {
    not_supported(source.span, "a kernel's source that depends on running the file",
                  "write its text with nothing interpolated, or make it a :Kernel sub");
  }
  const ast::Sub* sub = &parse_body(*body, "", source.span, project);
  if (!takes_own_arguments(*sub))
    sub = &parse_body(*body, signature_from(constructor.options), source.span, project);
  return {{sub, {names.surroundings_of(constructor.span).scope}}, constructor.span};
}

}  // namespace

std::vector<Constructor> find_constructors(const ast::Block& file) {
  ConstructorFinder finder;
  finder.visit({.blocks = {&file}});
  return std::move(finder.found);
}

// The options come after any of the sub's own, and so win over them.
ChosenKernel kernel_of(const Constructor& constructor, const FileNames& names, Project& project) {
  if (!constructor.source)
    not_supported(constructor.span, "a `PerCUDA->new` whose source is not written out",
                  "write `source =>` in the call");
  ChosenKernel kernel = source_of(constructor, names, project);
  ast::Sub sub = *kernel.named.sub;
  ast::Attribute attribute{constructor.span, "Kernel"};
  if (const ast::Attribute* own = kernel_attribute(sub)) attribute.arguments = own->arguments;
  attribute.arguments.insert(attribute.arguments.end(), constructor.options.begin(),
                             constructor.options.end());
  sub.attributes = {attribute};
  kernel.named.sub = &project.keep(std::move(sub));
  return kernel;
}

}  // namespace percuda
