#include "src/lower/outer_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/load_time.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"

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
