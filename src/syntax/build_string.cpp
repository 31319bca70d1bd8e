#include <string>

#include "src/syntax/build.hpp"
#include "src/syntax/literals.hpp"
#include "src/syntax/unsupported.hpp"

namespace percuda::syntax {
namespace {

ast::ExprPtr literal_string(Span span, std::string text) {
  ast::StringLiteral literal;
  literal.parts.emplace_back(std::move(text));
  return make_expr(span, std::move(literal));
}

char opener_of(Node text) { return text.span().source->text()[text.span().begin - 1]; }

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
