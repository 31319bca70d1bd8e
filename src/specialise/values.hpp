#pragma once

#include <functional>
#include <vector>

#include "src/specialise/context.hpp"
#include "src/support/restore.hpp"

namespace percuda::specialise {

// Of a number or undef, whose value is zero already.
Value zero_if_undef(Value number);

// Types expressions.
class ValueTyping {
 public:
  explicit ValueTyping(Typing& all);

  Value value(const core::Expr& expr, bool may_be_unsigned = false);
  Value number(const core::Expr& expr, bool may_be_unsigned = false);
  std::vector<Value> numbers(const std::vector<core::ExprPtr>& exprs, bool may_be_unsigned);
  ir::ExprPtr condition(const core::Expr& expr);
  Value or_zero(const core::Expr& expr);
  ir::ExprPtr exists_at(const Place& found, const core::Expr& part);
  Value existing(const core::Expr& expr, bool may_be_unsigned = false);
  Value choose(const ir::ExprPtr& condition, Span span, const std::function<Value()>& if_true,
               const std::function<Value()>& if_false);

  // Meanwhile these nodes are not typed again.
  [[nodiscard]] Restore<Substitutes> substituting(Substitutes known) {
    return {substitutes_, std::move(known)};
  }

 private:
  bool reads_unset_array(const core::Expr& expr);
  Value node_value(const core::Expr& expr, bool may_be_unsigned);
  Value operation(const core::Expr& expr, core::Apply apply, bool may_be_unsigned);
  Value equality(const core::Expr& expr, core::Apply apply);
  Value extreme(const core::Expr& expr, core::Apply apply);
  Value form(const core::Expr& expr, core::Form form);
  Value key_count(const core::Expr& expr);
  Value short_circuit(const core::Expr& expr, core::Form form);
  Value string_operation(const core::Expr& expr, core::TextOp op);
  Value merge_arms(ir::If arms, const Value& yes, const Value& no, Span span);
  ir::ExprPtr truth(const Value& value, Span span);
  Value wrapped(const core::Expr& expr);
  Value given_value(const core::Expr& expr, bool may_be_unsigned = false);

  const core::Kernel& source_;
  const Signature& signature_;
  ir::Kernel& kernel_;
  Writer& writer_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  ListTable& lists_;
  Strings& strings_;
  Representations& representations_;
  Variables& variables_;
  Inputs& inputs_;
  NewStringTyping& new_strings_;
  TextOperators& text_operators_;
  MemoryKinds& memory_kinds_;
  Coercions& coercions_;
  ElementTyping& elements_;
  ListTyping& items_;
  AliasGuards& aliases_;
  CellTyping& cells_;
  RecordTyping& records_;

  Substitutes substitutes_;
};

}  // namespace percuda::specialise
