#include <string>

#include "src/syntax/build.hpp"
#include "src/syntax/literals.hpp"
#include "src/syntax/transliteration.hpp"
#include "src/syntax/unsupported.hpp"

namespace percuda::syntax {
namespace {

ast::ExprPtr literal_string(Span span, std::string text) {
  ast::StringLiteral literal;
  literal.parts.emplace_back(std::move(text));
  return make_expr(span, std::move(literal));
}

char opener_of(Node text) { return text.span().source->text()[text.span().begin - 1]; }

std::string_view flags_after(Node quotation, Node last_text) {
  return quotation.text().substr(last_text.span().end + 1 - quotation.span().begin);
}

// Null unless the expression is a string with nothing interpolated.
const std::string* constant_text(const ast::Expr& expr) {
  const auto* literal = expr.as<ast::StringLiteral>();
  return literal != nullptr && literal->parts.size() == 1 ? std::get_if<std::string>(literal->parts.data())
                                                          : nullptr;
}

ast::ExprPtr build_words(Node words) {
  const Node text = words.child(0);
  ast::List list;
  for (const std::string_view word : split_words(text.text())) {
    Span span = text.span();
    span.begin += static_cast<std::uint32_t>(word.data() - text.text().data());
    span.end = span.begin + static_cast<std::uint32_t>(word.size());
    list.items.push_back(literal_string(span, decode_plain_text(word, opener_of(text))));
  }
  return make_expr(words.span(), std::move(list));
}

ast::ExprPtr build_interpolated(Node string) {
  ast::StringLiteral literal;
  for (const Node part : string.children()) {
    if (!part.is(Kind::Text)) {
      literal.parts.emplace_back(build_expression(part));
      continue;
    }
    const std::optional<std::string> text = decode_escapes(part.text());
    if (!text) return unsupported::at(string.span(), unsupported::escape);
    if (literal.parts.empty() || !std::holds_alternative<std::string>(literal.parts.back())) {
      literal.parts.emplace_back(std::string());
    }
    std::get<std::string>(literal.parts.back()) += *text;
  }
  if (literal.parts.empty()) literal.parts.emplace_back(std::string());
  return make_expr(string.span(), std::move(literal));
}

}  // namespace

ast::ExprPtr build_separator(Node pattern) {
  std::optional<std::string> separator;
  if (pattern.is(Kind::Regex)) {
    const Node text = pattern.child(0);
    if (flags_after(pattern, text).empty()) separator = literal_pattern(text.text(), opener_of(text));
  } else if (pattern.is(Kind::PlainString) || pattern.is(Kind::Interpolated)) {
    ast::ExprPtr string = build_string(pattern);
    if (const std::string* text = constant_text(*string)) {
      if (*text == " ") return string;
      separator = literal_pattern(*text, '\'');
    }
  }
  if (!separator || separator == " ") return unsupported::at(pattern.span(), unsupported::split_pattern);
  return literal_string(pattern.span(), std::move(*separator));
}

ast::ExprPtr build_transliteration(Span span, Node written, ast::ExprPtr target) {
  const Node from = written.child(0);
  const Node to = written.child(1);
  const std::string_view flags = flags_after(written, to);
  const auto has = [&](char flag) { return flags.find(flag) != std::string_view::npos; };
  std::optional<std::string> sought = characters_listed(from.text(), opener_of(from));
  std::optional<std::string> given = characters_listed(to.text(), opener_of(to));
  if (!sought || !given) return unsupported::at(span, unsupported::escape);
  if (has('c')) sought = character_set(*sought, true);
  if (given->empty() && !has('d')) given = sought;

  // A byte that is listed twice goes by its first place.
  ByteMap map;
  for (std::size_t at = 0; at < sought->size(); ++at) {
    const bool is_kept = at < given->size() || !has('d');
    map.try_emplace((*sought)[at],
                    is_kept ? std::optional((*given)[std::min(at, given->size() - 1)]) : std::nullopt);
  }
  return make_expr(span, transliteration(std::move(target), map, has('s'), has('r')));
}

ast::ExprPtr build_string(Node node) {
  switch (node.kind()) {
    case Kind::Words: return build_words(node);
    case Kind::Interpolated: return build_interpolated(node);
    case Kind::PlainString:
      return literal_string(node.span(), decode_plain_text(node.child(0).text(), opener_of(node.child(0))));
    default: return literal_string(node.span(), std::string(node.text()));
  }
}

}  // namespace percuda::syntax
