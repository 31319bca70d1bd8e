#pragma once

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types the elements and entries that have other names, and so live in cells.
//
// Perl reaches a typed array through a tie, so each name for such an element is a scalar apart, which keeps
// the first value that it fetches until it is assigned. Here that is a proxy: a cell whose mark refers to the
// element's own cell, as a hash before the fetch and as an alias after it. The mark of that cell is the
// negative of the array's store rule.
class CellTyping {
 public:
  explicit CellTyping(Typing& all);

  Value cell_of(const core::Expr& expr);
  void push_alias(const Value& list, const core::Expr& cell);
  void rebind(const core::Expr& part, const core::Expr& cell);
  // Before the item is read. It may be a cell's content, or an alias.
  void fetch(const Place& place, const ir::ExprPtr& index, const ir::ExprPtr& exists);
  void set_content(const Value& cell, const Value& value, Span span);
  void set_item(const Place& place, const ir::ExprPtr& index, const Value& value, Span span);

 private:
  void require_changeable(const Value& cell, Span span);
  void tie(ir::VariableId variable, const Value& list, const Kind& proxy);

  ir::Kernel& kernel_;
  Writer& writer_;
  ArrayTable& arrays_;
  ListTable& lists_;
  ValueTyping& values_;
  ElementTyping& elements_;
  ListTyping& items_;
};

}  // namespace percuda::specialise
