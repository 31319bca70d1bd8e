#pragma once

#include <optional>
#include <string>

#include "src/lower/context.hpp"
#include "src/support/format.hpp"

namespace percuda::core {

// Lowers what makes or changes a string. In a grid kernel only constants can be put together.
class NewStrings {
 public:
  explicit NewStrings(Lowering& all);

  ExprPtr concatenated(const Values& parts, Span span);
  ExprPtr quoted(const Values& parts, Span span);
  ExprPtr repeated(const ExprPtr& text, const ExprPtr& count, Span span);
  ExprPtr joined(const ExprPtr& separator, Pieces items, Span span);
  ExprPtr transliterated(const ast::Transliterate& change, Span span);
  // `substr(...) = value`
  void assign_substring(const Expr& part, const ExprPtr& value, Span span);
  // Null unless the function is one of these.
  ExprPtr function(const std::string& name, const ast::Call& call, Span span, Context context);
  ExprPtr built(TextOp op, Values operands, Span span);

 private:
  ExprPtr target_of(const ast::Expr* written, Span span);
  ExprPtr formatted(const ast::Call& call, Span span);
  ExprPtr converted(const Conversion& conversion, std::span<const ExprPtr>& values, Span span);
  ExprPtr replaced(const ast::Call& call, Span span);
  ExprPtr shortened(const ast::Call& call, Span span);

  Kernel& kernel_;
  Builder& builder_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  AssignmentLowering& assignments_;
  ListLowering& lists_;
  PieceLists& piece_lists_;
  Iteration& iteration_;
  StringLowering& strings_;
  ByteEdits& byte_edits_;
  HostCalls& host_calls_;
  CallLowering& calls_;
  Overloads& overloads_;
};

}  // namespace percuda::core
