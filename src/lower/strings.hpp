#pragma once

#include <optional>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers string literals, and the operators and functions on strings.
class StringLowering {
 public:
  explicit StringLowering(Lowering& all);

  ExprPtr string(const ast::StringLiteral& quoted, Span span);
  void refuse_under_locale(Span span, const std::string& construct);
  ExprPtr string_operator(ast::BinaryOp op, Span span, Values operands);
  std::optional<Pieces> string_function(const std::string& name, const ast::Call& call, Span span,
                                        Context context);

 private:
  ExprPtr interpolated(const ast::Expr& inner, Span span);
  Pieces split(const ast::Call& call, Span span);

  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  PieceLists& piece_lists_;
  NewStrings& new_strings_;
  MessageLowering& messages_;
  CallLowering& calls_;
};

}  // namespace percuda::core
