#include "src/lower/tables.hpp"

#include <algorithm>

#include "src/core/fold.hpp"
#include "src/lower/shapes.hpp"

namespace percuda::core {
namespace {

// Fewer values than this compile quickly as code, which builds them faster than a call takes in data.
constexpr std::size_t least_table_values = 256;

using Items = std::span<const ast::ExprPtr>;

// Those of a list, an array or a hash; or null.
const std::vector<ast::ExprPtr>* items_in(const ast::Expr& item) {
  if (const auto* comma = item.as<ast::List>()) return &comma->items;
  if (const auto* array = item.as<ast::AnonymousArray>()) return &array->items;
  return item.as<ast::AnonymousHash>() ? &item.as<ast::AnonymousHash>()->items : nullptr;
}

// Such as `-1 / 7`, `sqrt(2)` and `2 * PI`.
bool may_be_constant(const ast::Expr& item) {
  if (item.as<ast::NumberLiteral>() || literal_text(item)) return true;
  const ast::Children children = ast::children_of(item);
  return (item.as<ast::Unary>() || item.as<ast::Binary>() || item.as<ast::Call>() || item.as<ast::List>()) &&
         children.blocks.empty() && std::ranges::all_of(children.expressions, [](const ast::Expr* inner) {
           return may_be_constant(*inner);
         });
}

// Nothing if some item cannot be part of a table.
std::optional<std::size_t> count_values(Items items, bool may_nest) {
  std::size_t count = 0;
  for (const ast::ExprPtr& item : items) {
    const std::vector<ast::ExprPtr>* inner = items_in(*item);
    const bool is_list = item->as<ast::List>() != nullptr;
    if (inner ? !is_list && !may_nest : !may_be_constant(*item)) return std::nullopt;
    const std::optional<std::size_t> within = inner ? count_values(*inner, may_nest) : 0;
    if (!within) return std::nullopt;
    count += *within + (is_list ? 0 : 1);
  }
  return count;
}

bool add_value(const ast::Expr& item, const LowerItem& lower, Table& table) {
  if (std::optional<std::string> text = literal_text(item)) {
    table.items.emplace_back(std::move(*text));
    return true;
  }
  const ExprPtr value = lower(item);
  if (!value || is_boolean(*value)) return false;
  if (const auto* literal = value->as<Literal>()) table.items.emplace_back(literal->bytes);
  if (const auto* constant = value->as<Constant>()) table.items.emplace_back(constant->value);
  return value->as<Literal>() || value->as<Constant>();
}

bool add_all(Items items, const LowerItem& lower, Table& table) {
  return std::ranges::all_of(items, [&](const ast::ExprPtr& item) {
    const std::vector<ast::ExprPtr>* inner = items_in(*item);
    if (!inner) return add_value(*item, lower, table);
    if (item->as<ast::List>()) return add_all(*inner, lower, table);
    Table row;
    if (!add_all(*inner, lower, row) || (item->as<ast::AnonymousHash>() && !row.become_hash())) return false;
    table.items.emplace_back(std::move(row));
    return true;
  });
}

}  // namespace

std::optional<Table> as_large_table(Items items, bool may_nest, const LowerItem& lower) {
  Table table;
  if (count_values(items, may_nest).value_or(0) < least_table_values || !add_all(items, lower, table))
    return std::nullopt;
  return table;
}

}  // namespace percuda::core
