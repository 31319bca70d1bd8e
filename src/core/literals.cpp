#include "src/core/literals.hpp"

#include <algorithm>
#include <numeric>

#include "src/core/spelling_use.hpp"
#include "src/prelude/text.hpp"

namespace percuda::core {

std::string Translation::table_for(std::string_view members, std::string_view replacements, bool squeezes) {
  std::string table(2 * bytes, static_cast<char>(Action::Replace));
  std::iota(table.begin(), table.begin() + bytes, 0);
  for (std::size_t at = 0; at < members.size(); ++at) {
    const auto byte = static_cast<unsigned char>(members[at]);
    const bool is_kept = at < replacements.size();
    if (is_kept) table[byte] = replacements[at];
    table[bytes + byte] = static_cast<char>(!is_kept   ? Action::Delete
                                            : squeezes ? Action::Squeeze
                                                       : Action::Replace);
  }
  return table;
}

std::string constant_pool(const Kernel& kernel) {
  std::string pool(pc::literals_place, '\0');
  std::iota(pool.begin(), pool.begin() + pc::key_table_place, 0);
  pool.replace(pc::ref_names_place, ref_names.size(), ref_names);
  pool[pc::boolean_place] = '1';
  return pool + kernel.literals;
}

std::uint64_t text_of_literal(const Kernel& kernel, std::string_view bytes) {
  return pc::make_text(pc::literals_place + kernel.literals.find(bytes), bytes.size());
}

std::optional<std::size_t> place_of_key(const Kernel& kernel, const Expr& key) {
  const auto* literal = key.as<Literal>();
  const auto found = literal ? std::ranges::find(kernel.keys, literal->bytes) : kernel.keys.end();
  return found == kernel.keys.end() ? std::nullopt : std::optional<std::size_t>(found - kernel.keys.begin());
}

bool may_hold_fraction(std::string_view text) {
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  const auto marks_fraction = [&](char one, char next) {
    return (is_digit(one) && (next == '.' || next == 'e' || next == 'E')) || (one == '.' && is_digit(next));
  };
  if (std::ranges::adjacent_find(text, marks_fraction) != text.end()) return true;
  const Scalar number = parse_number(text);
  return number && !number->is_integer();
}

TextUse text_use_of(const Kernel& kernel) {
  TextUse use = TextUse::None;
  const auto look_at = [&](const Expr& expr) {
    const auto* op = expr.as<TextOp>();
    const bool has_key = expr.is(Form::Entry) && !expr.operands[1]->as<Literal>();
    if (has_key || (op && (*op < TextOp::Reference || *op > TextOp::Identical)))
      use = std::max(use, TextUse::Bytes);
    const bool takes_one_byte =
        expr.operands.size() == 3 && constant_number(*expr.operands[2]) == Number::integer(1);
    if (op && *op == TextOp::Substring && !takes_one_byte) use = TextUse::Cutting;
  };
  const auto look_into = [&](const Stmt& stmt) {
    if (stmt.as<Edit>() && stmt.as<Edit>()->how == Edit::How::Ask) use = TextUse::Cutting;
    if (stmt.as<Print>() || (stmt.as<Edit>() && (stmt.as<Edit>()->how == Edit::How::AddPairs ||
                                                 stmt.as<Edit>()->how == Edit::How::Delete)))
      use = std::max(use, TextUse::Bytes);
    for_each_node(stmt, look_at);
  };
  for_each_stmt(kernel.body, look_into);
  for (const Sub& sub : kernel.subs) for_each_stmt(sub.body, look_into);
  return std::max({use, find_spelling_use(kernel), kernel.has_aliases ? TextUse::Copies : TextUse::None});
}

}  // namespace percuda::core
