#pragma once

#include <functional>

#include "src/lower/context.hpp"

namespace percuda::core {

// Lowers `local`: the old value is put aside, and comes back on every way out of the block.
class LocalLowering {
 public:
  explicit LocalLowering(Lowering& all);

  void with_local(const ast::Expr& statement, const std::function<void()>& rest_of_block);

 private:
  std::function<void()> put_aside(const ExprPtr& place, Span span);
  std::function<void()> put_scalar_aside(const ExprPtr& place, Span span);
  bool has_alias(const Expr& place, const ast::Expr& target, Span next);
  std::function<void()> localise(const ast::Expr& target, ExprPtr value, Span next, Span span);

  Kernel& kernel_;
  Builder& builder_;
  Hindsight& hindsight_;
  Frames& frames_;
  ExpressionLowering& expressions_;
  Containers& containers_;
  AssignmentLowering& assignments_;
  PieceLists& piece_lists_;
  CallLowering& calls_;
  Exceptions& exceptions_;
};

}  // namespace percuda::core
