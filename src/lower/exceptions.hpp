#pragma once

#include <functional>
#include <optional>

#include "src/lower/context.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {

// Lowers `eval` and `try`. A `die` that is caught is a jump. A sub that is not inlined returns early, and
// leaves its error in a variable that the caller tests.
class Exceptions {
 public:
  explicit Exceptions(Lowering& all);

  ExprPtr error_variable(Span span);
  void handing_on_errors(bool is_caught, Span span, const std::function<void()>& build);
  void rethrow_after_call(Span span);
  Pieces eval_block(const ast::Block& body, Context context, Span span);
  void try_catch(const ast::Try& attempt, Result* result, Span span);
  ExprPtr dying_of_operands(Span span, decltype(Expr::node) node, Values operands);
  // For a `die` without a message, which throws again what $@ holds.
  void refuse_propagating(Span span);
  void refuse_printing_beside_unbuilt_message() const;

  // Whether the code at hand is inside `eval` or `try`.
  bool is_caught() const { return is_caught_; }
  [[nodiscard]] Restore<bool> uncaught() { return {is_caught_, false}; }

 private:
  ExprPtr thrown_by(const Die& die, Span span);
  void catching(Span span, const std::function<void()>& build,
                const std::function<void(const ExprPtr&)>& take);
  VariableId pending_error(Span span);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  StatementLowering& statements_;
  Results& results_;
  Containers& containers_;
  AssignmentLowering& assignments_;

  bool is_caught_ = false;
  std::optional<VariableId> error_variable_;
  std::optional<VariableId> pending_error_;
  std::optional<Span> unbuilt_message_;
};

}  // namespace percuda::core
