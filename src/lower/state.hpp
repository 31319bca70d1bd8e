#pragma once

#include <map>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers `state`. In a running program the variable is the sub's own, as is perl's flag for its initialiser.
class StateVariables {
 public:
  explicit StateVariables(Lowering& all);

  Pieces declare_state(const ast::Declaration& declaration, const ast::Expr* value, Span span);

 private:
  ExprPtr state_variable(const std::string& role, const ast::Expr& target);

  Names& names_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  AssignmentLowering& assignments_;
  ListAssignmentLowering& list_assignments_;

  std::map<std::pair<const ast::Expr*, std::string>, VariableId> state_variables_;
};

}  // namespace percuda::core
