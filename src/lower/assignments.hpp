#pragma once

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers assignments to scalars.
class AssignmentLowering {
 public:
  explicit AssignmentLowering(Lowering& all);

  ExprPtr assignment(const ast::Assignment& assignment, Span span, bool is_used);
  ExprPtr increment(const ast::Unary& unary, Span span, bool is_used);
  void assign(const ExprPtr& target, const ExprPtr& value, Span span);

 private:
  ExprPtr settled_target(const ExprPtr& target);
  void assign_part(const ExprPtr& target, const ExprPtr& value, Span span);
  void assign_variable(VariableId variable, const ExprPtr& value, Span span);
  ExprPtr compound_assignment(const ast::Assignment& assignment, Span span, bool is_used);

  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListAssignmentLowering& list_assignments_;
  NewStrings& new_strings_;
  ByteEdits& byte_edits_;
  SubLowering& subs_;
  StateVariables& state_;
  ArgumentLowering& arguments_;
};

}  // namespace percuda::core
