#pragma once

#include <optional>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers perl's functions on whole arrays.
class ArrayFunctions {
 public:
  explicit ArrayFunctions(Lowering& all);

  std::optional<Pieces> array_function(const std::string& name, const ast::Call& call, Span span,
                                       Context context);

 private:
  bool may_have_aliases(const Expr& array) const;
  ExprPtr edited_array(const ast::Call& call, Span span);
  ExprPtr take_end(const ast::Call& call, Span span, Edit::How how);
  ExprPtr add_at_end(const ast::Call& call, Span span);
  Pieces splice(const ast::Call& call, Span span, Context context);
  Pieces sort(const ast::Call& call, Span span);
  Pieces keys_or_values(const ast::Call& call, Span span, Context context, Edit::How how);
  Pieces each(const ast::Call& call, Span span, Context context);
  Pieces delete_slice(const ast::Call& call, Span span);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListAssignmentLowering& list_assignments_;
  ListLowering& lists_;
  MissingElements& missing_;
  PieceLists& piece_lists_;
  Iteration& iteration_;
  StringLowering& strings_;
  CallLowering& calls_;
  SubLowering& subs_;
  ArgumentLowering& arguments_;
};

}  // namespace percuda::core
