#pragma once

#include <functional>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Guards the copies and indices that a kernel has where perl has aliases.
class AliasGuards {
 public:
  explicit AliasGuards(Typing& all);

  ir::ExprPtr may_be_same(const core::Expr& one, const core::Expr& other);
  ir::ExprPtr may_be_same(const Value& one, const Value& other);
  // See Form::Tied.
  Value if_tied(const core::Expr& array, bool is_wanted);
  void refuse_moving_aliased(const Value& list, Span span);
  void guard_moves_in_subs(const core::Expr& array, Span span);
  void create(const core::Expr& part);
  // Each notes an original as it is, and gives what checks it after the call, if the call may change it.
  std::function<void()> watch_variable(const core::Expr& variable, const core::Call& call, Span span);
  std::function<void()> watch_parts(const core::Expr& part, Span span);

 private:
  bool is_unset(const core::Expr& value) const;
  void require_unchanged(const ir::ExprPtr& before, const Value& now, Span span);

  const core::Kernel& source_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  ListTable& lists_;
  Strings& strings_;
  Effects& effects_;
  Variables& variables_;
  CountedLoops& loops_;
  ValueTyping& values_;
  Coercions& coercions_;
  ElementTyping& elements_;
  ListTyping& items_;
  EditTyping& edits_;
};

}  // namespace percuda::specialise
