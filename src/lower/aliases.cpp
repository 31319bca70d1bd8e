#include "src/lower/aliases.hpp"

#include "src/core/records.hpp"
#include "src/lower/piece.hpp"

namespace percuda::core {

ExprPtr index_from_start(const Expr& element) {
  const Span span = element.span;
  const ExprPtr index = make(span, Apply{Operator::ToInteger}, {element.operands[1]});
  const ExprPtr from_end = make(span, Apply{Operator::Add}, {index, length_of(element.operands[0])});
  return make(span, Form::Choice, {operation(Operator::Less, index, make_integer(span, 0)), from_end, index});
}

Passing Passing::of_alias(const Builder& builder, const Expr& alias) {
  Passing passing;
  const auto* read = alias.as<Read>();
  const auto* key = alias.is(Form::Entry) ? alias.operands[1]->as<Literal>() : nullptr;
  passing.is_element_ = alias.is(Form::Element);
  if (key) passing.key_ = key->bytes;
  if (read && builder.is_writable(read->variable)) passing.key_ = cell_key;
  return passing;
}

Values Passing::pack(Builder& builder, const ExprPtr& alias) const {
  if (is_element_) return {alias->operands[0], index_from_start(*alias)};
  if (!key_) return {alias};
  return {alias->as<Read>() ? builder.cell_of(alias) : alias->operands[0]};
}

ExprPtr Passing::unpack(Builder& builder, const Values& values) const {
  if (is_element_) return make(values[0]->span, Form::Element, values);
  return key_ ? builder.entry(values[0], *key_) : values[0];
}

}  // namespace percuda::core
