#include "src/specialise/records.hpp"

#include "src/core/records.hpp"

#include <algorithm>

#include "src/core/fold.hpp"
#include "src/core/literals.hpp"
#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {
namespace {

ir::ExprPtr no_text() { return ir::integer(ir::Primitive::U64, 0); }

ListTable::Field field_of(const core::Kernel& kernel, std::string_view key) {
  return core::place_of_key(kernel, {{}, core::Literal{std::string(key)}});
}

}  // namespace

RecordTyping::RecordTyping(Typing& all)
    : source_(all.source),
      kernel_(all.kernel),
      writer_(all.writer),
      lists_(all.lists),
      strings_(all.strings),
      values_(all.values) {}

ir::ExprPtr RecordTyping::is_record(const Value& value, std::string_view key) {
  const ListTable::Field field = field_of(source_, key);
  const Kind hashes = lists_.narrowed(value.kind, Sort::Hash);
  if (!field || !lists_.some_class_has(hashes, field)) return ir::boolean(false);
  if (value.kind.sort == Sort::Hash && lists_.always_has(hashes, field))
    return value.defined ? value.defined : ir::boolean(true);

  const ir::ExprPtr boxed = writer_.hold(strings_.box(value));
  const ir::ExprPtr hash = ir::call(ir::Intrinsic::UnboxList, {boxed});
  const ir::ExprPtr place = ir::integer(ir::Primitive::I64, *field);
  const ir::ExprPtr has_key = ir::apply(
      ir::Op::And, {ir::apply(ir::Op::Less, {place, ir::call(ir::Intrinsic::Length, {hash})}),
                    has_tag_below(ir::call(ir::Intrinsic::BoxedAt, {hash, place}), pc::Tag::Missing)});
  return ir::apply(ir::Op::And, {has_tag(boxed, pc::Tag::Hash), has_key});
}

void RecordTyping::require_none(const Value& hash, Span span) {
  for (const std::string_view key : {core::cell_key, core::closure_key, core::message_key}) {
    const ir::ExprPtr is_one = is_record(hash, key);
    if (ir::constant_truth(*is_one) == false) continue;
    writer_.check(ir::apply(ir::Op::Not, {is_one}), span,
                  {Code::Type, "wrong rank: Not a HASH reference: {subject}", "test it with `ref`",
                   quote(span, "this")});
  }
}

void RecordTyping::require_no_message(const Value& value, Span span) {
  const ir::ExprPtr is_one = is_record(value, core::message_key);
  if (ir::constant_truth(*is_one) == false) return;
  writer_.check(ir::apply(ir::Op::Not, {is_one}), span,
                {Code::NotSupported, "not supported: comparing a caught message that has values in it",
                 "die with a reference to a hash"});
}

// The word of the class's name, or zero. A missing entry's bits are zero too.
ir::ExprPtr RecordTyping::class_of(const Value& value) {
  const ListTable::Field field = field_of(source_, core::class_key);
  const Kind hashes = lists_.narrowed(value.kind, Sort::Hash);
  if (!field || hashes.lists.empty() || lists_.content(hashes, field).sort == Sort::Nothing) return no_text();
  const bool is_hash = value.kind.sort == Sort::Hash;
  const ir::ExprPtr held = writer_.hold(value.value);
  const ir::ExprPtr hash = is_hash ? held : ir::call(ir::Intrinsic::UnboxList, {held});
  const ir::ExprPtr place = ir::integer(ir::Primitive::I64, *field);
  ir::ExprPtr is_there = !is_hash        ? has_tag(held, pc::Tag::Hash)
                         : value.defined ? value.defined
                                         : ir::boolean(true);
  if (!lists_.has_place_for(hashes, field))
    is_there = ir::apply(
        ir::Op::And, {is_there, ir::apply(ir::Op::Less, {place, ir::call(ir::Intrinsic::Length, {hash})})});
  return ir::apply(
      ir::Op::Select,
      {is_there, ir::call(ir::Intrinsic::UnboxText, {ir::call(ir::Intrinsic::BoxedAt, {hash, place})}),
       no_text()});
}

// Zero unless it is a string.
ir::ExprPtr RecordTyping::word_of(const Value& value) {
  if (is_string(value.kind.sort)) return strings_.as_text(value);
  if (!value.kind.may_be_text) return no_text();
  const ir::ExprPtr boxed = writer_.hold(value.value);
  return ir::apply(ir::Op::Select,
                   {has_tag(boxed, pc::Tag::Text), ir::call(ir::Intrinsic::UnboxText, {boxed}), no_text()});
}

Value RecordTyping::class_or_name(const Value& value) {
  const ir::ExprPtr name = word_of(value);
  const ir::ExprPtr of_object = class_of(value);
  return plain(Sort::Text, name->as<ir::Constant>() && name->range.greatest == 0
                               ? of_object
                               : ir::apply(ir::Op::BitOr, {name, of_object}));
}

Value RecordTyping::are_identical(const Value& one, const Value& other) {
  return plain(Sort::Bool, ir::apply(ir::Op::Equal, {word_of(one), word_of(other)}));
}

Value RecordTyping::reference_name(const core::ExprPtr& operand) {
  const Span span = operand->span;
  const Value given = values_.value(*operand);
  const auto named = [&](std::string_view name) { return [=, this] { return strings_.literal(name); }; };
  const auto of_cell = [&] {
    const core::ExprPtr key = core::make(span, core::Literal{std::string(core::cell_key)});
    const Value inner = strings_.apply(core::TextOp::Reference,
                                       {values_.value({span, core::Form::Entry, {operand, key}})}, span);
    return values_.choose(strings_.truth(inner), span, named("REF"), named("SCALAR"));
  };
  const auto of_plain = [&] { return strings_.apply(core::TextOp::Reference, {given}, span); };
  const auto of_other = [&] {
    const ir::ExprPtr name = writer_.copy(class_of(given));
    const ir::ExprPtr is_plain =
        name->as<ir::Constant>() ? ir::boolean(true) : ir::apply(ir::Op::Equal, {name, no_text()});
    return values_.choose(is_plain, span, of_plain, [&] { return plain(Sort::Text, name); });
  };
  const auto unless_message = [&] {
    return values_.choose(is_record(given, core::message_key), span, named(""), of_other);
  };
  const auto unless_closure = [&] {
    return values_.choose(is_record(given, core::closure_key), span, named("CODE"), unless_message);
  };
  return values_.choose(is_record(given, core::cell_key), span, of_cell, unless_closure);
}

// The run finds out for certain, but then it is too late for perl to take over a call that has had effects.
void RecordTyping::refuse_handing_back_records() const {
  bool has_effects = std::ranges::any_of(kernel_.arrays, &ir::Array::written);
  const auto note = [&](const ir::Stmt& stmt) { has_effects |= stmt.as<ir::Print>() != nullptr; };
  ir::for_each_stmt(kernel_.body, note);
  for (const ir::Kernel& sub : kernel_.subs) ir::for_each_stmt(sub.body, note);
  if (!has_effects) return;
  const Kind hashes = lists_.narrowed({.lists = lists_.handed_back_classes()}, Sort::Hash);
  for (const std::string_view key : {core::cell_key, core::closure_key}) {
    if (lists_.some_class_has(hashes, field_of(source_, key))) core::refuse_handing_back(key, source_.span);
  }
}

}  // namespace percuda::specialise
