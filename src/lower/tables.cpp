#include "src/lower/tables.hpp"

#include <algorithm>

#include "src/core/fold.hpp"
#include "src/lower/shapes.hpp"

namespace percuda::core {
namespace {

// Fewer values than this compile quickly as code, which builds them faster than a call takes in data.
constexpr std::size_t least_table_values = 256;

class TableReader {
 public:
  explicit TableReader(bool may_nest) : may_nest_(may_nest) {}

  bool add_all(std::span<const ast::ExprPtr> items, Table& table) {
    return std::ranges::all_of(items, [&](const ast::ExprPtr& item) { return add(*item, table); });
  }
  std::size_t values() const { return values_; }

 private:
  bool add(const ast::Expr& item, Table& table) {
    if (const auto* comma = item.as<ast::List>()) return add_all(comma->items, table);
    ++values_;
    const auto* array = item.as<ast::AnonymousArray>();
    const auto* hash = item.as<ast::AnonymousHash>();
    if (array || hash) {
      Table inner;
      if (!may_nest_ || !add_all(array ? array->items : hash->items, inner) || (hash && !inner.become_hash()))
        return false;
      table.items.emplace_back(std::move(inner));
    } else if (std::optional<std::string> text = literal_text(item)) {
      table.items.emplace_back(std::move(*text));
    } else if (const ExprPtr constant = as_constant(item)) {
      table.items.emplace_back(constant_number(*constant));
    } else {
      return false;
    }
    return true;
  }

  // Null unless it is a number, perhaps with a sign, or undef.
  static ExprPtr as_constant(const ast::Expr& item) {
    const auto* called = item.as<ast::Call>();
    if (called && called->name == "undef" && called->arguments.empty()) return make(item.span, Constant{});
    const auto* sign = item.as<ast::Unary>();
    const bool is_negated = sign && sign->op == ast::UnaryOp::Negate;
    const auto* literal = (is_negated ? *sign->operand : item).as<ast::NumberLiteral>();
    if (!literal) return nullptr;
    const ExprPtr size = make(item.span, Constant{literal->value});
    return is_negated ? make(item.span, Apply{Operator::Negate}, {size}) : size;
  }

  bool may_nest_;
  std::size_t values_ = 0;
};

}  // namespace

std::optional<Table> as_large_table(std::span<const ast::ExprPtr> items, bool may_nest) {
  TableReader reader(may_nest);
  Table table;
  if (!reader.add_all(items, table) || reader.values() < least_table_values) return std::nullopt;
  return table;
}

}  // namespace percuda::core
