#pragma once

// What can be told of an expression from how it is written.

#include <functional>
#include <optional>

#include "src/core/core.hpp"
#include "src/syntax/ast.hpp"
#include "src/syntax/children.hpp"

namespace percuda::core {

bool is_array(const ast::Expr& expr);
bool is_hash(const ast::Expr& expr);
bool is_argument_array(const ast::Expr& expr);
// Whether assigning to it is a list assignment.
bool takes_list(const ast::Expr& target);
// Whether it may give other than one value in list context.
bool may_be_list(const ast::Expr& expr);
// The items of a list and of the lists inside it.
std::vector<ast::ExprPtr> flatten(const ast::ExprPtr& expr);
// The expression that is all of the block, or null.
const ast::Expr* sole_expression(const ast::Block& block);
// Whether perl gives the block a scope, out of which it copies the values.
bool has_own_scope(const ast::Block& block);
// The text of a string with nothing interpolated.
std::optional<std::string> literal_text(const ast::Expr& expr);
std::optional<Form> short_circuit_form(ast::BinaryOp op);

// Every expression at any depth, in inner subs too.
void for_each_expr(const ast::Children& children, const std::function<void(const ast::Expr&)>& visit);
// Whether the sub names the variable, or with `&` the sub.
bool mentions(const ast::Sub& sub, const std::string& name);
// The `local` that the expression is, or assigns to; else null.
const ast::Declaration* local_in(const ast::Expr& expr);

// The same for `state`, if the expression is only that.
const ast::Declaration* state_in(const ast::Expr& expr);

// Whether the block has an assignment to the scalar of that name.
bool assigns_to(const ast::Block& block, const std::string& name);
// Whether the sub assigns to a part of @_.
bool assigns_to_arguments(const ast::Sub& sub);
// Whether the sub uses @_ in that statement of its body, or after it.
bool uses_arguments_from(const ast::Sub& sub, Span statement);
// Whether it does once it may have changed an element, or with `counts_variables` a variable.
bool keeps_using_arguments(const ast::Sub& sub, bool counts_variables);

}  // namespace percuda::core
