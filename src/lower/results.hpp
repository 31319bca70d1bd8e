#pragma once

#include <functional>

#include "src/lower/context.hpp"

namespace percuda::core {

// One of several ways to get some values. The test of the last may be null.
struct Arm {
  ExprPtr test;
  std::function<Pieces()> run;
};

// Collects the values that subs, blocks and choices yield.
class Results {
 public:
  explicit Results(Lowering& all);

  Result new_result(Context context, Span site, bool stands_in = false);
  void deliver(const ast::Expr& expr, Result* result);
  void deliver(Pieces pieces, Span span, Result& result);
  Pieces collect(Result& result, Block body, Span span);
  Pieces block_values(const ast::Block& block, Context context, bool stands_in = false);
  Pieces do_block(const ast::Block& block, Context context);
  // The values of the first arm whose test holds. If none does, `otherwise` ends the run.
  Pieces first_of(const std::vector<Arm>& arms, Stmt otherwise, Context context, Span span);
  Pieces chosen_list(const ExprPtr& condition, const std::function<void(bool, Result&)>& arm, Span site,
                     Context context);

 private:
  void deliver_to_caller(const ast::Expr& expr, const Result& result);

  Hindsight& hindsight_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;
  Refusals& refusals_;
  CallLowering& calls_;
  StatementLowering& statements_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  PieceLists& piece_lists_;
};

}  // namespace percuda::core
