#pragma once

#include <optional>
#include <string>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers `map`, `grep` and the functions of List::Util, as loops that build no list but the last.
class ListFunctions {
 public:
  explicit ListFunctions(Lowering& all);

  std::optional<Pieces> list_function(const std::string& name, const ast::Call& call, Span span,
                                      Context context);
  std::optional<Pieces> grep_in_place(const ast::Expr& list, Span site);

 private:
  std::optional<Pieces> list_loop(const std::string& name, const ast::Call& call, Span span, Context context);
  Pieces mapped_list(const ast::Call& call, Span span);
  void stream(Expressions items, const EachItem& body);
  void stream_call(const ast::Call& call, Span span, const EachItem& body);
  Pieces block_argument(const ast::Call& call, const ExprPtr& topic, Context context);
  ExprPtr accumulate(const ast::Call& call, Span span, Operator op, const Scalar& if_empty);
  ExprPtr extreme_alias(Pieces pieces, Operator op, Span span);
  ExprPtr search(const ast::Call& call, Span span, bool stop_on, const ExprPtr& if_found,
                 const ExprPtr& if_not);
  ExprPtr reduce(const ast::Call& call, Span span);

  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  StatementLowering& statements_;
  Results& results_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  ListLowering& lists_;
  MissingElements& missing_;
  MoveGuards& moves_;
  PieceLists& piece_lists_;
  Iteration& iteration_;

  bool takes_turns_ = false;  // `map` and `grep` build their lists, and do not feed the next block.
};

}  // namespace percuda::core
