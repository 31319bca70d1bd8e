// Variables, dereferences and subscripts: where Perl has the most spellings of one thing.

#include <string>

#include "src/syntax/build.hpp"
#include "src/syntax/unsupported.hpp"

namespace percuda::syntax {
namespace {

ast::ExprPtr named_variable(Span span, char sigil, Node name) {
  std::string text(1, sigil);
  if (name.text().starts_with("::")) text += "main";
  text += name.text();
  return make_expr(span, ast::Variable{std::move(text)});
}

// The variable that a sigil and its referent stand for, whichever the sigil is.
template <class Dereference>
ast::ExprPtr behind_sigil(Node variable, char own_sigil) {
  const Node referent = variable.child(0);
  if (referent.is(Kind::Name)) return named_variable(variable.span(), own_sigil, referent);
  return make_expr(variable.span(), Dereference{build_reference(referent)});
}

ast::ExprPtr array_behind_sigil(Node variable) { return behind_sigil<ast::ArrayDeref>(variable, '@'); }
ast::ExprPtr hash_behind_sigil(Node variable) { return behind_sigil<ast::HashDeref>(variable, '%'); }

ast::ExprPtr array_behind_arrow(Node head, Span span) {
  return make_expr(span, ast::ArrayDeref{build_expression(head)});
}

ast::ExprPtr build_index(Node node) {
  const Node head = node.child(0);
  if (head.is(Kind::Hash)) return unsupported::at(node.span(), unsupported::index_value_slice);
  if (head.is(Kind::Glob)) return unsupported::at(node.span(), unsupported::glob);
  ast::ExprPtr subscript = build_expression(node.child(1));
  if (head.is(Kind::Scalar)) return make_expr(node.span(), ast::Element{array_behind_sigil(head), subscript});
  return make_expr(node.span(), ast::Slice{build_expression(head), subscript});
}

ast::ExprPtr hash_behind_arrow(Node head, Span span) {
  return make_expr(span, ast::HashDeref{build_expression(head)});
}

// In `$h{$i, $j}` perl joins the list into one string.
ast::ExprPtr build_hash_element(Node node, ast::ExprPtr hash) {
  const Node key = node.child(1);
  if (key.is(Kind::Comma)) return unsupported::at(node.span(), unsupported::joined_key);
  return make_expr(node.span(), ast::HashElement{std::move(hash), build_expression(key)});
}

ast::ExprPtr build_key(Node node) {
  const Node head = node.child(0);
  if (head.is(Kind::Hash)) return unsupported::at(node.span(), unsupported::index_value_slice);
  if (head.is(Kind::Glob)) return unsupported::at(node.span(), unsupported::glob);
  if (head.is(Kind::Scalar)) return build_hash_element(node, hash_behind_sigil(head));
  return make_expr(node.span(), ast::HashSlice{hash_behind_sigil(head), build_expression(node.child(1))});
}

}  // namespace

ast::ExprPtr build_reference(Node referent) {
  if (!referent.is(Kind::Block)) return build_expression(referent);
  ast::Block block = build_block(referent);
  const auto* only = block.statements.size() == 1 ? block.statements[0].as<ast::ExprStmt>() : nullptr;
  return only != nullptr ? only->expr : make_expr(referent.span(), ast::Do{std::move(block)});
}

ast::ExprPtr build_access(Node node) {
  const Span span = node.span();
  const Node first = node.child(0);
  switch (node.kind()) {
    case Kind::Scalar: return behind_sigil<ast::ScalarDeref>(node, '$');
    case Kind::Hash: return hash_behind_sigil(node);
    case Kind::Key: return build_key(node);
    case Kind::ArrowKey: return build_hash_element(node, hash_behind_arrow(first, first.span()));
    case Kind::ArrowHash: return hash_behind_arrow(first, span);
    case Kind::ArrowHashSlice:
      return make_expr(
          span, ast::HashSlice{hash_behind_arrow(first, first.span()), build_expression(node.child(1))});
    case Kind::Array: return array_behind_sigil(node);
    case Kind::LastIndex: return make_expr(span, ast::LastIndex{array_behind_sigil(node)});
    case Kind::Index: return build_index(node);
    case Kind::ArrowArray: return array_behind_arrow(first, span);
    case Kind::ArrowLastIndex:
      return make_expr(span, ast::LastIndex{array_behind_arrow(first, first.span())});
    case Kind::ArrowSlice:
      return make_expr(span,
                       ast::Slice{array_behind_arrow(first, first.span()), build_expression(node.child(1))});
    default:
      return make_expr(
          span, ast::Element{array_behind_arrow(first, first.span()), build_expression(node.child(1))});
  }
}

}  // namespace percuda::syntax
