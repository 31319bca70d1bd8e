#pragma once

// Makers and matchers of the small pieces of code that the paralleliser writes and reads.

#include <map>
#include <optional>
#include <span>
#include <string>

#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::parallel {

using ir::ArrayId;
using ir::Block;
using ir::ExprPtr;
using ir::Intrinsic;
using ir::Op;
using ir::Primitive;
using ir::Routine;
using ir::Stmt;
using ir::VariableId;

inline ExprPtr word(Int128 value) { return ir::integer(Primitive::I64, value); }
// Of I64, where the result is known to fit.
ExprPtr plus(const ExprPtr& left, const ExprPtr& right);
ExprPtr minus(const ExprPtr& left, const ExprPtr& right);
ExprPtr times(const ExprPtr& left, const ExprPtr& right);
ExprPtr larger(const ExprPtr& one, const ExprPtr& other);
ExprPtr smaller(const ExprPtr& one, const ExprPtr& other);
inline ExprPtr is_less(const ExprPtr& left, const ExprPtr& right) {
  return ir::apply(Op::Less, {left, right});
}
inline ExprPtr is_at_most(const ExprPtr& left, const ExprPtr& right) {
  return ir::apply(Op::LessEqual, {left, right});
}
inline ExprPtr is_equal(const ExprPtr& left, const ExprPtr& right) {
  return ir::apply(Op::Equal, {left, right});
}
inline ExprPtr both(const ExprPtr& one, const ExprPtr& other) { return ir::apply(Op::And, {one, other}); }
inline ExprPtr negated(const ExprPtr& condition) { return ir::apply(Op::Not, {condition}); }
// Whether a number is in the range; a NaN is not.
ExprPtr is_within(const ExprPtr& number, ir::Range range);
// In I64.
ExprPtr extent_of(const ir::Kernel& kernel, const ExprPtr& array, int axis = 0);
// Any number as another type, Bool included.
ExprPtr as_type(Primitive type, const ExprPtr& number);
ExprPtr boxed(const ExprPtr& value);
// Zero, no list or undef. The type is no array.
ExprPtr blank_of(const ir::Type& type);
// The storage whose Load gives the type, or for a Bool an integer.
Storage storage_for(Primitive type);

inline Stmt assign(VariableId variable, ExprPtr value, Span span = {}) {
  return {span, ir::Assign{variable, std::move(value)}};
}
inline Stmt when(ExprPtr condition, Block then, Span span = {}) {
  return {span, ir::If{std::move(condition), std::move(then)}};
}
// A check whose failure is no error, but sends the loop back to serial code. `otherwise` says why, for
// `explain`.
Stmt bail_out_unless(ExprPtr condition, Span span, std::string otherwise = {});
bool is_bail_out(const Stmt& stmt);
// A bail-out after which the loop is planned again, without the guess.
Stmt guess_that(ExprPtr condition, Guess guess, Span span);
// Runs `each` for a new counter.
Stmt count_up(ir::Kernel& kernel, const ExprPtr& begin, const ExprPtr& end, Span span,
              const std::function<Block(const ExprPtr&)>& each);
// The value in a new variable, which `code` is to assign.
ExprPtr hold(ir::Kernel& kernel, const ExprPtr& value, Block& code, Span span);
// `exit` is a label that is not in use.
Stmt repeat_while(ir::LabelId exit, const ExprPtr& condition, Block body, Span span);

bool divides_integers(const ir::Expr& expr);
std::optional<VariableId> variable_of(const ir::Expr& expr);
const ir::Perform* routine_in(const Stmt& stmt, Routine routine);
// The array that a Store or an Update writes, or null.
ExprPtr target_of(const Stmt& stmt);
bool is_part_of(const ir::Expr& array, ArrayId origin);
std::map<VariableId, int> count_reads(std::span<const Stmt> block);
std::map<VariableId, int> count_assignments(std::span<const Stmt> block);
// Whether each way through the block reaches its end, and passes just one statement that suits.
bool happens_once(const Block& block, const std::function<bool(const Stmt&)>& suits);
// Replaces each read of the variable.
ExprPtr substituted(const ExprPtr& expr, VariableId variable, const ExprPtr& value);
void substitute(Block& block, VariableId variable, const ExprPtr& value);

template <class Test, class Statements = Block>
const Stmt* find_stmt(const Statements& block, const Test& test) {
  const Stmt* found = nullptr;
  ir::for_each_stmt(block, [&](const Stmt& stmt) {
    if (!found && test(stmt)) found = &stmt;
  });
  return found;
}

template <class Tree, class Test>
bool any_node(const Tree& tree, const Test& test) {
  bool found = false;
  ir::for_each_node(tree, [&](const ExprPtr& expr) { found = found || test(*expr); });
  return found;
}

template <class Test>
void erase_statements(Block& block, const Test& test) {
  ir::rewrite_statements(block, [&](Stmt stmt, Block& kept) {
    if (!test(stmt)) kept.push_back(std::move(stmt));
  });
}

}  // namespace percuda::parallel
