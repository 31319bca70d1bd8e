#pragma once

#include <functional>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers expressions in scalar and in void context.
class ExpressionLowering {
 public:
  explicit ExpressionLowering(Lowering& all);

  Pieces evaluate(const ast::Expr& expr, Context context);
  ExprPtr scalar(const ast::Expr& expr);
  // Of which only the truth counts.
  ExprPtr condition(const ast::Expr& expr);
  ExprPtr last_of(const Pieces& pieces, Span span);
  Values scalars(Expressions operands);
  void effect(const ast::Expr& expr);
  void discard(const Pieces& pieces);
  // With `assigns`, as in `+=`. The second knows no overloading.
  ExprPtr binary(ast::BinaryOp op, Span span, Values operands, bool assigns = false);
  ExprPtr plain_binary(ast::BinaryOp op, Span span, Values operands);
  void unless_decided(ast::BinaryOp op, const ExprPtr& left, const std::function<void()>& build);

 private:
  ExprPtr apply(Span span, Operator op, Values operands);
  ExprPtr reference_to_scalar(const ast::Expr& operand, Span span);
  ExprPtr referent(const ast::ScalarDeref& deref, Span span);
  ExprPtr unary(const ast::Unary& unary, Span span);
  ExprPtr logical(ast::BinaryOp op, Span span, const ExprPtr& left,
                  const std::function<ExprPtr()>& lower_right);
  ExprPtr chain(const ast::Chain& chain, std::size_t link, const ExprPtr& left, Span span);
  ExprPtr ternary(const ast::Ternary& ternary, Span span);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  Refusals& refusals_;
  StatementLowering& statements_;
  Results& results_;
  Containers& containers_;
  AssignmentLowering& assignments_;
  ListAssignmentLowering& list_assignments_;
  ListLowering& lists_;
  MissingElements& missing_;
  PieceLists& piece_lists_;
  StringLowering& strings_;
  NewStrings& new_strings_;
  CallLowering& calls_;
  SubLowering& subs_;
  Overloads& overloads_;
  ClosureValues& closure_values_;
  Exceptions& exceptions_;
  ArgumentLowering& arguments_;
};

}  // namespace percuda::core
