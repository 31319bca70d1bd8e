#pragma once

// From the parse tree to the AST.

#include <memory>
#include <utility>
#include <vector>

#include "src/syntax/ast.hpp"
#include "src/syntax/tree.hpp"

namespace percuda::syntax {

ast::Block build_block(Node block);
ast::SubPtr build_sub(Node sub);
// Null for an Absent node.
ast::ExprPtr build_expression(Node node);
// The operands of a comma operator, or else the one expression.
std::vector<ast::ExprPtr> build_items(Node list);
// The items between a node's brackets.
std::vector<ast::ExprPtr> build_contents(Node brackets);
// A variable, a dereference or a subscript.
ast::ExprPtr build_access(Node node);
// The value of what follows a sigil. A block of one expression is that expression.
ast::ExprPtr build_reference(Node referent);
// A call in any spelling.
ast::ExprPtr build_call(Node node);
ast::ExprPtr build_method_call(Node node);
ast::ExprPtr build_string(Node node);
// The first argument of `split`.
ast::ExprPtr build_separator(Node pattern);
// A `tr` on the target, or on `$_` if that is null.
ast::ExprPtr build_transliteration(Span span, Node written, ast::ExprPtr target);

template <class Alternative>
ast::ExprPtr make_expr(Span span, Alternative alternative) {
  return std::make_shared<const ast::Expr>(ast::Expr{span, std::move(alternative)});
}

}  // namespace percuda::syntax
