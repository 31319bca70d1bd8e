#pragma once

#include <optional>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers strings, which can be read but not built.
class StringLowering {
 public:
  explicit StringLowering(Lowering& all);

  ExprPtr string(const ast::StringLiteral& quoted, Span span);
  void refuse_under_locale(Span span, const std::string& construct);
  ExprPtr string_operator(ast::BinaryOp op, Span span, Values operands);
  std::optional<Pieces> string_function(const std::string& name, const ast::Call& call, Span span,
                                        Context context);

 private:
  Pieces split(const ast::Call& call, Span span);

  Builder& builder_;
  Frames& frames_;
  Variables& variables_;
  ExpressionLowering& expressions_;
  PieceLists& piece_lists_;
  CallLowering& calls_;
};

}  // namespace percuda::core
