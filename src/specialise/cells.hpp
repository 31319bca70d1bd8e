#pragma once

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types the elements and entries that have other names, and so live in cells.
class CellTyping {
 public:
  explicit CellTyping(Typing& all);

  Value cell_of(const core::Expr& expr);
  void push_alias(const Value& list, const core::Expr& cell);
  void rebind(const core::Expr& part, const core::Expr& cell);
  void require_changeable(const Value& cell, Span span);
  void set_item(const Place& place, const ir::ExprPtr& index, const Value& value, Span span);

 private:
  ir::Kernel& kernel_;
  Writer& writer_;
  ArrayTable& arrays_;
  ListTable& lists_;
  ValueTyping& values_;
  ElementTyping& elements_;
  ListTyping& items_;
};

}  // namespace percuda::specialise
