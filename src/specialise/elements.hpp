#pragma once

#include <string>

#include "src/core/updates.hpp"
#include "src/specialise/context.hpp"

namespace percuda::specialise {

// Types reads and writes of arrays.
class ElementTyping {
 public:
  explicit ElementTyping(Typing& all);

  Value container(const core::Expr& expr, Sort wanted, IfMissing if_missing = IfMissing::Make);
  ir::ExprPtr length(const Value& array);
  Place place(const core::Expr& element, IfMissing if_missing = IfMissing::Make);
  ir::ExprPtr checked_index(const Place& place, const core::Expr& element);
  Value load(const Value& array, const ir::ExprPtr& index, Span span);
  Value element_at(const Place& found, const core::Expr& element);
  Value element_or_undef(const core::Expr& element) { return element_at(place(element), element); }
  Value existing_element(const core::Expr& element, IfMissing if_missing = IfMissing::Fail);
  void require_writable(const Value& row, Span span);
  ir::ExprPtr stored_form(const Value& row, const Value& value, Span span);
  void store(const core::Store& store, Span span);
  void store_at(const Value& row, const ir::ExprPtr& index, const Value& value, Span span);
  void update(const core::Update& update, Span span);
  Value new_array(const core::Expr& expr, const std::string& name);

 private:
  Value as_loaded(const Value& array, const ir::ExprPtr& element, Span span);
  Value guarded_for(const Value& row, const Value& number, Span span);
  Value number_to_store(const Value& row, const core::Expr& source);
  Value value_to_store(const Value& row, const core::Expr& source);
  void fill(const Value& array, const core::Expr& made);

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
  ListTyping& items_;
  RecordTyping& records_;
};

}  // namespace percuda::specialise
