#include "src/lower/outer_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/changes.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"
#include "src/syntax/children.hpp"

namespace percuda {
namespace {

bool is_value_of(const OuterValue& value, const std::string& full_name) {
  const std::string short_name = unqualified(full_name);
  return value.name == full_name || value.name == short_name || value.name == full_name.substr(1) ||
         value.name == short_name.substr(1);
}

// An array or a hash takes the items of the literal, and a constant is a list.
ast::ExprPtr initialiser_from(const ast::ExprPtr& literal, const std::string& name) {
  const auto list_of = [&](std::vector<ast::ExprPtr> items) {
    return std::make_shared<const ast::Expr>(ast::Expr{literal->span, ast::List{std::move(items)}});
  };
  if (name.starts_with('$')) return literal;
  if (name.starts_with('&')) return list_of({literal});
  if (const auto* array = literal->as<ast::AnonymousArray>(); array && name.starts_with('@'))
    return list_of(array->items);
  if (const auto* hash = literal->as<ast::AnonymousHash>(); hash && name.starts_with('%'))
    return list_of(hash->items);
  fail(Code::Argument,
       fmt::format("--set must give {} {}, not {}", name, name.starts_with('@') ? "an array" : "a hash",
                   excerpt(literal->span.text())));
}

// What a script gets from its user: `shift`, `@ARGV` or `%ENV`.
std::optional<Span> find_script_input(const ast::Expr& expr) {
  const auto* call = expr.as<ast::Call>();
  const auto* variable = expr.as<ast::Variable>();
  if ((call && (call->name == "shift" || call->name == "pop") && call->arguments.empty()) ||
      (variable && (variable->name == "@ARGV" || variable->name == "%ENV"))) {
    return expr.span;
  }
  for (const ast::Expr* inner : ast::children_of(expr).expressions) {
    if (const std::optional<Span> input = find_script_input(*inner)) return input;
  }
  return std::nullopt;
}

}  // namespace

const Definition* OuterValues::replacement_for(const Definition& own, const std::string& full_name) {
  if (!project_) return nullptr;
  if (const auto known = replacements_.find(&own); known != replacements_.end()) return &known->second;
  const std::string name = unqualified(full_name);
  asked_.insert(name.substr(1));
  const std::vector<OuterValue>& values = project_->options().values;
  const auto value =
      std::ranges::find_if(values, [&](const OuterValue& given) { return is_value_of(given, full_name); });
  if (value == values.end()) return nullptr;

  used_.insert(&*value);
  // The parentheses keep a hash from being read as a block.
  const ast::Block& parsed = project_->parse(fmt::format("(--set {})", value->name), "(" + value->perl + ")");
  const ast::ExprPtr literal =
      core::flatten(std::get<ast::ExprStmt>(parsed.statements.front().node).expr).front();
  return &replacements_.emplace(&own, Definition{own.span, initialiser_from(literal, name)}).first->second;
}

// Nothing here runs the file, so a variable that the program goes on to change has no known value.
void OuterValues::require_unchanged(const Definition& variable, const std::string& name, Span use) {
  if (variable.position.value_or(0) > 0 && !name.starts_with('$')) {
    not_supported(variable.span, "an outer array declared after other variables", "declare it on its own");
  }
  if (unchanged_.contains(&variable)) return;
  std::optional<Span> change = variable.value ? find_script_input(*variable.value) : std::nullopt;
  if (variable.is_set_by_program) change = variable.span.end > 0 ? variable.span : use;
  if (!change && !name.starts_with('&')) change = find_change(load_time_, name, variable);
  if (!change) {
    unchanged_.insert(&variable);
    return;
  }
  const std::string shown = name.substr(name.starts_with('&') ? 1 : 0);
  const bool has_command_line = project_ && project_->options().read_file;
  throw Error(
      {.code = Code::NotSupported,
       .location = locate(use),
       .message = fmt::format("not supported: the value of {} depends on running the file", shown),
       .help = fmt::format("give it its value {}where it is declared, or make it a parameter",
                           has_command_line ? fmt::format("with --set {}=VALUE or ", name.substr(1)) : ""),
       .notes = {{locate(*change), "it may be changed here"}}});
}

void OuterValues::check_all_used() const {
  if (!project_) return;
  for (const OuterValue& value : project_->options().values) {
    if (used_.contains(&value)) continue;
    fail(Code::Argument,
         fmt::format("the kernel reads no outer variable or constant {}", excerpt(value.name)),
         suggest(value.name, {asked_.begin(), asked_.end()}, "it reads"));
  }
}

}  // namespace percuda
