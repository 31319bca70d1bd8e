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

bool is_key_of_sub(std::string_view key) {
  return key == core::closure_key || key == core::method_key ||
         (core::is_key_of_host(key) && key != core::opaque_key);
}

bool is_key_of_no_hash(std::string_view key) {
  return is_key_of_sub(key) || key == core::cell_key || key == core::message_key || key == core::opaque_key;
}

bool is_no_text(const ir::ExprPtr& word) { return word->as<ir::Constant>() && word->range.greatest == 0; }

// A class that is known makes a constant of it, so that only the methods that can run are typed.
ir::ExprPtr are_equal(const ir::ExprPtr& word, const ir::ExprPtr& other) {
  const auto is_known = [](const ir::ExprPtr& one) { return one->as<ir::Constant>() != nullptr; };
  if (is_known(word) && is_known(other)) return ir::boolean(word->range == other->range);
  if (word->is(ir::Op::Select) && is_known(word->operands[1]) && is_known(word->operands[2]) &&
      is_known(other)) {
    ir::ExprPtr if_true = are_equal(word->operands[1], other);
    const ir::ExprPtr if_false = are_equal(word->operands[2], other);
    if (ir::constant_truth(*if_true) == ir::constant_truth(*if_false)) return if_true;
  }
  return ir::apply(ir::Op::Equal, {word, other});
}

// At most one of the two is not zero.
ir::ExprPtr either(const ir::ExprPtr& word, const ir::ExprPtr& other) {
  if (is_no_text(word)) return other;
  return is_no_text(other) ? word : ir::apply(ir::Op::BitOr, {word, other});
}

}  // namespace

RecordTyping::RecordTyping(Typing& all)
    : source_(all.source),
      kernel_(all.kernel),
      writer_(all.writer),
      lists_(all.lists),
      strings_(all.strings),
      values_(all.values),
      items_(all.items),
      elements_(all.elements) {}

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

ir::ExprPtr RecordTyping::is_any_record(const Value& value, bool (*is_wanted)(std::string_view key)) {
  ir::ExprPtr any = ir::boolean(false);
  for (const std::string& key : source_.keys) {
    if (is_wanted(key)) any = ir::apply(ir::Op::Or, {any, is_record(value, key)});
  }
  return any;
}

void RecordTyping::require_none(const Value& hash, Span span) {
  const ir::ExprPtr is_one = is_any_record(hash, is_key_of_no_hash);
  if (ir::constant_truth(*is_one) == false) return;
  writer_.check(
      ir::apply(ir::Op::Not, {is_one}), span,
      {Code::Type, "wrong rank: Not a HASH reference: {subject}", "test it with `ref`", quote(span, "this")});
}

void RecordTyping::require_not_overloaded(const Value& value, bool is_for_truth, Span span) {
  if (value.kind.lists.empty()) return;
  ir::ExprPtr is_one = is_record(value, core::opaque_key);
  for (const core::OverloadedClass& overloaded : source_.overloaded_classes) {
    if (is_for_truth && !overloaded.has_own_truth) continue;
    const ir::ExprPtr name = strings_.as_text(strings_.literal(overloaded.name));
    is_one = ir::apply(ir::Op::Or, {is_one, are_equal(class_of(value), name)});
  }
  if (ir::constant_truth(*is_one) == false) return;
  writer_.check(ir::apply(ir::Op::Not, {is_one}), span,
                {Code::NotSupported, "not supported: {subject} an object whose class may overload that",
                 "call a method of it, or use `defined`", is_for_truth ? "the truth of" : "comparing"});
}

void RecordTyping::require_plain_truth(const Value& value, Span span) {
  require_not_overloaded(value, true, span);
}

void RecordTyping::require_plain_equality(const Value& value, Span span) {
  require_no_message(value, span);
  require_not_overloaded(value, false, span);
}

void RecordTyping::bless(const core::Store& store, Span span) {
  const core::Expr& target = *store.element->operands[0];
  const Value object = values_.value(target);
  const ir::ExprPtr name = writer_.hold(word_of(values_.value(*store.value)));
  lists_.note_class(object.kind, name->as<ir::Constant>()
                                     ? std::optional(static_cast<std::uint64_t>(name->range.least))
                                     : std::nullopt);
  const auto as_hash = [&] {
    const Place place = elements_.place(*store.element);
    require_none(place.array, target.span);
    items_.store_in_list(store, place, {}, span);
  };
  const auto as_array = [&] {
    const Value array = items_.as_list(object, Sort::List, target);
    lists_.note_write(array.kind);
    if (lists_.is_class_needed(array.kind)) writer_.perform(ir::Routine::BlessArray, {array.value, name});
  };
  if (lists_.narrowed(object.kind, Sort::List).lists.empty()) return as_hash();
  if (object.kind.sort == Sort::List) return as_array();
  writer_.check(ir::boolean(false), span,
                {Code::NotSupported, "not supported: blessing what may be an array or something else",
                 "bless it where it is made"});
}

void RecordTyping::require_no_message(const Value& value, Span span) {
  const ir::ExprPtr is_one = is_record(value, core::message_key);
  if (ir::constant_truth(*is_one) == false) return;
  writer_.check(ir::apply(ir::Op::Not, {is_one}), span,
                {Code::NotSupported, "not supported: comparing a caught message that has values in it",
                 "die with a reference to a hash"});
}

// The word of the class's name if the value is an object of this sort, or else zero. A missing entry's bits
// are zero too.
ir::ExprPtr RecordTyping::class_among(const Value& value, Sort sort) {
  const Kind lists = lists_.narrowed(value.kind, sort);
  const std::optional<std::uint64_t> known = lists_.sole_class(lists);
  if (known == 0U) return no_text();
  const bool is_boxed = value.kind.sort != sort;
  const ir::ExprPtr held = known && !is_boxed ? value.value : writer_.hold(value.value);
  const ir::ExprPtr list = is_boxed ? ir::call(ir::Intrinsic::UnboxList, {held}) : held;
  ir::ExprPtr is_there = is_boxed        ? has_tag(held, sort == Sort::Hash ? pc::Tag::Hash : pc::Tag::List)
                         : value.defined ? value.defined
                                         : ir::boolean(true);
  if (known) return ir::apply(ir::Op::Select, {is_there, ir::integer(ir::Primitive::U64, *known), no_text()});
  if (sort == Sort::List) {
    lists_.note_class_read(lists);
    return ir::apply(ir::Op::Select, {is_there, ir::call(ir::Intrinsic::ClassOfArray, {list}), no_text()});
  }

  const ListTable::Field field = field_of(source_, core::class_key);
  const ir::ExprPtr place = ir::integer(ir::Primitive::I64, field.value());
  if (!lists_.has_place_for(lists, field))
    is_there = ir::apply(
        ir::Op::And, {is_there, ir::apply(ir::Op::Less, {place, ir::call(ir::Intrinsic::Length, {list})})});
  return ir::apply(
      ir::Op::Select,
      {is_there, ir::call(ir::Intrinsic::UnboxText, {ir::call(ir::Intrinsic::BoxedAt, {list, place})}),
       no_text()});
}

ir::ExprPtr RecordTyping::class_of(const Value& value) {
  if (!field_of(source_, core::class_key)) return no_text();
  const ir::ExprPtr of_hash = class_among(value, Sort::Hash);
  return either(of_hash, class_among(value, Sort::List));
}

Value RecordTyping::class_of_operand(const core::Expr& operand) {
  const bool may_be_undef = operand.is(core::Operator::OrZero);
  return plain(Sort::Text,
               class_of(may_be_undef ? values_.value(*operand.operands[0]) : values_.existing(operand)));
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
  return plain(Sort::Text, either(name, class_of(value)));
}

Value RecordTyping::are_identical(const Value& one, const Value& other) {
  return plain(Sort::Bool, are_equal(word_of(one), word_of(other)));
}

Value RecordTyping::reference_name(const core::ExprPtr& operand, bool names_class) {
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
    const ir::ExprPtr name = names_class ? writer_.copy(class_of(given)) : no_text();
    const ir::ExprPtr is_plain = are_equal(name, no_text());
    return values_.choose(is_plain, span, of_plain, [&] { return plain(Sort::Text, name); });
  };
  const auto unless_message = [&] {
    return values_.choose(is_record(given, core::message_key), span, named(""), of_other);
  };
  const auto unless_closure = [&] {
    return values_.choose(is_any_record(given, is_key_of_sub), span, named("CODE"), unless_message);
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
