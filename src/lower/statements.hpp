#pragma once

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers blocks and statements.
class StatementLowering {
 public:
  explicit StatementLowering(Lowering& all);

  void block(const ast::Block& block, Result* result = nullptr);
  void loop_control(const ast::LoopControl& control, Span span);

 private:
  void statements(const ast::Block& block, std::size_t first, Result* result);
  void statement(const ast::Stmt& stmt, Result* result);
  void conditional(const ast::If& choice, Result* result);
  void while_trip(const ast::While& loop, const LoopLabels& labels, const std::function<void()>& test);
  void while_loop(const ast::Stmt& stmt, const ast::While& loop, Result* result);
  void foreach_loop(const ast::Stmt& stmt, const ast::Foreach& loop, Result* result);
  Result* result_of_loop(Result*& result) const;
  void end_loop(Block loop, LabelId last, const ExprPtr& value, Result* result);
  ExprPtr hash_changed_through_values(const ast::Expr& list, const std::string& name, const ast::Stmt& loop);
  void loop_body(const LoopLabels& labels, const ast::Block& body, Result* result = nullptr);
  void continuation(const LoopLabels& labels, const ast::Block& body);

  bool is_in_perl_;
  Names& names_;
  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Refusals& refusals_;
  Results& results_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  MissingElements& missing_;
  Iteration& iteration_;
  ListFunctions& list_functions_;
  Patterns& patterns_;
  SubLowering& subs_;
  Overloads& overloads_;
  Exceptions& exceptions_;
  LocalLowering& locals_;
  ArgumentLowering& arguments_;
};

}  // namespace percuda::core
