#pragma once

#include <set>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types reads and writes of a plain kernel's lists and hashes.
class ListTyping {
 public:
  explicit ListTyping(Typing& all);

  Value as_list(const Value& given, Sort wanted, const core::Expr& expr);
  ir::ExprPtr hole_of(const Kind& list);
  Value item(const Place& place, const ir::ExprPtr& index, const ir::ExprPtr& exists);
  Value made_if_undef(const core::Expr& expr, Sort wanted);
  ir::ExprPtr item_for(const Kind& list, const Value& value, ListTable::Field field, Span span);
  // Its two steps: what a typed array would make of the value, and then the form that the list holds.
  Value by_store_rule(const Value& list, const Value& value, Span span);
  ir::ExprPtr item_as_it_is(const Kind& list, Value value, ListTable::Field field, Span span);
  // `rule` says which of the types it is, if any, as a list's `store_rule` does.
  Value by_numbered_rule(std::set<Storage> types, const ir::ExprPtr& rule, Value value, Span span);
  ir::ExprPtr reach(const Place& place, const core::Expr& element);
  void store_in_list(const core::Store& store, const Place& place, ir::Block locate, Span span);
  Value make_list(const Kind& list, const ir::ExprPtr& length);
  Value new_list(const core::Expr& expr);

 private:
  Value as_stored(std::optional<Storage> type, const Value& value, Span span);
  ir::ExprPtr boxed_item(Value value, Sort content, Span span);
  const core::Kernel& source_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  ListTable& lists_;
  Strings& strings_;
  Effects& effects_;
  Representations& representations_;
  Variables& variables_;
  CountedLoops& loops_;
  ValueTyping& values_;
  ElementTyping& elements_;
  CellTyping& cells_;
};

}  // namespace percuda::specialise
