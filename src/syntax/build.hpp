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
// The items between a node's brackets.
std::vector<ast::ExprPtr> build_contents(Node brackets);
// A variable, a dereference or a subscript.
ast::ExprPtr build_access(Node node);
ast::ExprPtr build_string(Node node);

template <class Alternative>
ast::ExprPtr make_expr(Span span, Alternative alternative) {
  return std::make_shared<const ast::Expr>(ast::Expr{span, std::move(alternative)});
}

}  // namespace percuda::syntax
