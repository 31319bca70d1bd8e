#include "src/specialise/lists.hpp"

#include <algorithm>
#include <array>

#include <cmath>
#include "src/core/literals.hpp"
#include "src/core/records.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/prelude/list.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

using ir::ExprPtr;
using ir::Intrinsic;
using ir::Op;
using ir::Primitive;
using ir::Routine;

namespace {

// The node in a stored value that reads the element which the store then replaces, as in `+=` and `++`.
const core::Expr* old_value_in(const core::Store& store) {
  const std::vector<core::ExprPtr>& operands = store.value->operands;
  if (!store.value->as<core::Apply>() || !operands[0]->is(core::Operator::OrZero)) return nullptr;
  return operands[0]->operands[0] == store.element && operands.back() != store.element ? store.element.get()
                                                                                       : nullptr;
}

// The nearest 16-bit float. Those have 11 bits from 2**-14 up, and end at 65504.
ExprPtr rounded_to_half(const ExprPtr& value) {
  const Primitive type = value->primitive();
  const auto number = [&](double constant) { return ir::constant(type, Number::fraction(constant)); };
  const auto call = [&](std::string_view name, std::vector<ExprPtr> operands) {
    return ir::make({}, type, ir::CallBuiltin{find_builtin(name)}, std::move(operands));
  };
  const ExprPtr exponent = call("POSIX::fmax", {call("POSIX::logb", {value}), number(-14)});
  const ExprPtr step = ir::apply(Op::Power, {number(2), ir::apply(Op::Subtract, {exponent, number(10)})});
  const ExprPtr rounded =
      ir::apply(Op::Multiply, {call("POSIX::rint", {ir::apply(Op::Divide, {value, step})}), step});
  return ir::apply(Op::Select, {ir::apply(Op::Less, {ir::apply(Op::Absolute, {value}), number(65520)}),
                                rounded, ir::apply(Op::Multiply, {value, number(HUGE_VAL)})});
}

}  // namespace

ListTyping::ListTyping(Typing& all)
    : source_(all.source),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      arrays_(all.arrays),
      lists_(all.lists),
      strings_(all.strings),
      effects_(all.effects),
      representations_(all.representations),
      variables_(all.variables),
      loops_(all.loops),
      values_(all.values),
      elements_(all.elements),
      cells_(all.cells) {}

// What is no such reference is an error only if it is reached, since the code may have tested it with `ref`.
Value ListTyping::as_list(const Value& given, Sort wanted, const core::Expr& expr) {
  const std::string subject =
      std::string(wanted == Sort::Hash ? "a HASH" : "an ARRAY") + " reference: " + quote(expr.span, "this");
  if (given.defined) {
    writer_.check(given.defined, expr.span,
                  {Code::Uninitialized, "Can't use an undefined value as {subject} is uninitialized",
                   "give it `[]` or `{}` first", subject});
  }
  const Kind kind = lists_.narrowed(given.kind, wanted);
  if (given.kind.sort == wanted) {
    variables_.narrow(expr, kind);
    return {kind, writer_.hold(given.value)};
  }
  const ExprPtr boxed = given.kind.sort == Sort::Any ? writer_.hold(given.value) : nullptr;
  writer_.check(
      boxed ? has_tag(boxed, wanted == Sort::Hash ? pc::Tag::Hash : pc::Tag::List) : ir::boolean(false),
      expr.span, {Code::Type, "wrong rank: Not {subject}", "pass one, or drop a subscript", subject});
  return {kind, writer_.copy(boxed ? ir::call(Intrinsic::UnboxList, {boxed}) : ir::call(Intrinsic::NoList))};
}

ExprPtr ListTyping::hole_of(const Kind& list) {
  switch (lists_.holds(list)) {
    case Holds::Integers: return ir::integer(Primitive::I64, pc::integer_hole);
    case Holds::Fractions: return ir::call(Intrinsic::FractionHole);
    case Holds::Lists: return ir::call(Intrinsic::NoList);
    default: return ir::call(Intrinsic::BoxUndef);
  }
}

// The item at an index that is in range, or that is so only if `exists`.
Value ListTyping::item(const Place& place, const ExprPtr& index, const ExprPtr& exists) {
  constexpr std::array loads{Intrinsic::IntegerAt, Intrinsic::FractionAt, Intrinsic::ListAt,
                             Intrinsic::BoxedAt};
  const Kind& list = place.array.kind;
  const Holds holds = lists_.holds(list);
  Kind kind = lists_.content(list, place.field);
  kind.may_be_undef |= exists || kind.sort == Sort::Nothing;
  if (kind.sort == Sort::Nothing) return {kind, nullptr, ir::boolean(false)};

  cells_.fetch(place, index, exists);
  ExprPtr raw = ir::call(loads.at(ir::index_of(holds)), {place.array.value, index});
  if (!lists_.cells_of(list).lists.empty()) raw = ir::call(Intrinsic::Unaliased, {raw});
  if (holds == Holds::Integers && !kind.may_be_undef)
    raw = ir::with_range(raw, {pc::integer_hole + 1, INT64_MAX});
  raw = writer_.copy(exists ? ir::apply(Op::Select, {exists, raw, hole_of(list)}) : raw);
  if (holds == Holds::Boxed) return strings_.unbox(raw, kind);
  if (holds == Holds::Lists)
    return {kind, raw, kind.may_be_undef ? ir::call(Intrinsic::IsList, {raw}) : nullptr};

  Value read{kind, ir::convert(arithmetic_.type_of(kind.sort), raw)};
  if (!kind.may_be_undef) return read;
  read.defined = writer_.copy(holds == Holds::Integers
                                  ? ir::apply(Op::NotEqual, {raw, hole_of(list)})
                                  : ir::apply(Op::Not, {ir::call(Intrinsic::IsFractionHole, {raw})}));
  read.value = ir::apply(Op::Select, {read.defined, read.value, ir::integer(read.value->primitive(), 0)});
  if (holds == Holds::Integers) read.value = ir::with_range(read.value, {pc::integer_hole + 1, INT64_MAX});
  return read;
}

// Perl fills in a missing row as soon as it is subscripted.
Value ListTyping::made_if_undef(const core::Expr& expr, Sort wanted) {
  const core::Expr& element = *expr.operands[0];
  const Place found = elements_.place(element);
  if (found.array.kind.sort == Sort::Array)
    return elements_.load(found.array, elements_.checked_index(found, element), element.span);

  const Kind list = found.array.kind;
  const ExprPtr index = ir::apply(Op::FromEnd, {found.index, found.length});
  const core::Stmt* const loop = loops_.loop_through(element);
  const bool is_there = loop && !loops_.may_resize(*loop);
  Value before =
      item(found, index, is_there ? nullptr : ir::apply(Op::InBounds, {found.index, found.length}));
  if (!before.defined) return before;
  writer_.unless(before.defined, [&] {
    const Value made = make_list(lists_.made_at(expr, wanted == Sort::Hash), ir::integer(Primitive::I64, 0));
    lists_.pass_on_store_rule(list, made.kind);
    cells_.set_item(found, reach(found, element), made, expr.span);
  });
  Value row = item(found, index, nullptr);
  if (row.kind.sort == Sort::Nothing) return row;
  row.kind.may_be_undef = false;
  row.defined = nullptr;
  return row;
}

Value ListTyping::by_store_rule(const Value& list, const Value& value, Span span) {
  const std::set<std::optional<Storage>> all = lists_.types_of(list.kind);
  if (all.size() <= 1) return as_stored(lists_.stored_as(list.kind, span), value, span);
  std::set<Storage> types;
  for (const std::optional<Storage> type : all) {
    if (type) types.insert(*type);
  }
  return by_numbered_rule(types, writer_.copy(ir::call(Intrinsic::StoreRule, {list.value})), value, span);
}

Value ListTyping::by_numbered_rule(std::set<Storage> types, const ExprPtr& rule, Value value, Span span) {
  if (types.empty() || !is_numeric(value.kind.sort)) return value;
  const Storage type = types.extract(types.begin()).value();
  value.value = writer_.hold(value.value);
  return values_.choose(
      ir::apply(Op::Equal, {rule, ir::integer(Primitive::I64, ir::index_of(type) + 1)}), span,
      [&] { return as_stored(type, value, span); },
      [&] { return by_numbered_rule(types, rule, value, span); });
}

Value ListTyping::as_stored(std::optional<Storage> type, const Value& value, Span span) {
  if (!type || !is_numeric(value.kind.sort)) return value;
  const Storage rule = *type;
  const Sort sort = !info(rule).is_integer ? Sort::Fraction : rule == Storage::U64 ? Sort::Wide : Sort::Int;
  ExprPtr stored = ir::convert(arithmetic_.type_of(sort), arithmetic_.to_storage(value, rule, span));
  if (rule == Storage::F16) stored = rounded_to_half(writer_.hold(stored));
  const Value kept = sort == Sort::Fraction ? arithmetic_.fraction(stored) : plain(sort, stored);
  return {{kept.kind.sort, value.kind.may_be_undef}, kept.value, value.defined};
}

ExprPtr ListTyping::boxed_item(Value value, Sort content, Span span) {
  // `int` gives an integer, which this box must say if it is taken as it is.
  if (value.kind.sort == Sort::Whole && content == Sort::Number)
    value = representations_.widen(value, {Sort::Number, value.kind.may_be_undef}, span);
  // A read then finds what it expects.
  const bool is_among_fractions = is_integral(value.kind.sort) && !value.defined && content == Sort::Fraction;
  return strings_.box(is_among_fractions
                          ? plain(Sort::Fraction, arithmetic_.to_lossless_storage(value, Storage::F64, span))
                          : value);
}

// The value as the list holds it.
ExprPtr ListTyping::item_for(const Kind& list, const Value& value, ListTable::Field field, Span span) {
  return item_as_it_is(list, as_stored(lists_.stored_as(list, span), value, span), field, span);
}

ExprPtr ListTyping::item_as_it_is(const Kind& list, Value value, ListTable::Field field, Span span) {
  if (value.kind.sort == Sort::Code) {
    not_supported(span, "a reference to a sub in an array, a hash or what a kernel returns",
                  "keep it in a variable");
  }
  if (value.kind.sort == Sort::Array) {
    const auto is_whole = [&](ir::ArrayId array) { return kernel_[array].rank == value.kind.rank; };
    if (!lists_.is_returned(list) || !std::ranges::all_of(value.kind.arrays, is_whole))
      arrays_.ask_for_lists(value.kind);
  }
  // The least integer marks a hole among the others.
  if (value.kind.sort == Sort::Int && arithmetic_.widening().boxes(span)) {
    value.value = boxed_number(value);
    value.kind.sort = Sort::Number;
  }
  lists_.note_write(list);
  if (list.sort == Sort::Hash && !field) {
    lists_.note_pairs(list, value.kind);
  } else {
    lists_.note_content(list, value.kind, field);
  }
  const Holds holds = lists_.holds(list);
  if (lists_.is_returned(list)) return strings_.box_to_return(value, span);
  if (holds == Holds::Boxed) return boxed_item(value, lists_.content(list, field).sort, span);
  // With no class, the code is never reached.
  if (value.kind.sort == Sort::Nothing || list.lists.empty()) return hole_of(list);
  if (holds == Holds::Lists) return value.value;

  const ExprPtr number = writer_.hold(
      arithmetic_.to_lossless_storage(value, holds == Holds::Integers ? Storage::I64 : Storage::F64, span));
  if (holds == Holds::Integers) {
    writer_.check(ir::apply(Op::NotEqual, {number, hole_of(list)}), span,
                  {Code::Overflow,
                   "overflow: an array of signed integers cannot hold -2**63",
                   "use -2**63 + 1",
                   {},
                   Guess::IntegerFits});
  }
  return value.defined ? ir::apply(Op::Select, {value.defined, number, hole_of(list)}) : number;
}

// Makes the list long enough for the element, and gives its index.
ExprPtr ListTyping::reach(const Place& place, const core::Expr& element) {
  if (loops_.loop_through(element)) return elements_.checked_index(place, element);

  const Kind& list = place.array.kind;
  if (lists_.has_place_for(list, place.field)) return place.index;
  effects_.note_resize(list);
  if (place.key) {
    writer_.unless(ir::apply(Op::Less, {place.index, place.length}), [&] {
      const ir::VariableId added = writer_.declare({}, Primitive::I64);
      writer_.emit(ir::Perform{Routine::AddKey, {place.array.value, place.key}, added});
      writer_.check_heap(ir::read(kernel_, added), element.span);
      writer_.emit(ir::Assign{place.index->as<ir::Read>()->variable,
                              ir::with_range(ir::read(kernel_, added), place.index->range)});
    });
    return place.index;
  }
  if (list.sort == Sort::List) lists_.note_holes(list);
  writer_.unless(ir::apply(Op::InBounds, {place.index, place.length}), [&] {
    writer_.check(ir::apply(Op::LessEqual, {ir::integer(Primitive::I64, 0), place.index}), element.span,
                  {Code::OutOfRange,
                   "Modification of non-creatable array value attempted: subscript {} is out of range"},
                  {place.index});
    if (list.sort == Sort::List)
      return writer_.perform(Routine::Reach, {place.array.value, place.index, hole_of(list)});
    writer_.perform(Routine::Resize,
                    {place.array.value, ir::apply(Op::Add, {place.index, ir::integer(Primitive::I64, 1)})});
  });
  return ir::apply(Op::FromEnd, {place.index, place.length});
}

// Perl finds the place of `+=` before the value, and that of `=` after it.
void ListTyping::store_in_list(const core::Store& store, const Place& place, ir::Block locate, Span span) {
  const Kind& list = place.array.kind;
  effects_.note_store(list);
  const core::Expr* old = old_value_in(store);
  ExprPtr index;
  Substitutes old_value;
  if (old) {
    writer_.splice(std::exchange(locate, {}));
    index = writer_.copy(reach(place, *store.element));
    old_value[old] = item(place, index, nullptr);
  }
  Value given = [&] {
    const Restore known = values_.substituting(std::move(old_value));
    return values_.value(*store.value);
  }();
  const bool is_cell = source_.has_aliases && place.field == core::cell_place;
  if (is_cell || !lists_.cells_of(list).lists.empty() || lists_.types_of(list).size() > 1) {
    if (given.value && given.kind.sort != Sort::Array) given.value = writer_.copy(given.value);
    if (given.defined) given.defined = writer_.copy(given.defined);
    writer_.splice(std::move(locate));
    if (is_cell) return cells_.set_content(place.array, given, span);
    return cells_.set_item(place, index ? index : reach(place, *store.element), given, span);
  }
  const ExprPtr stored = writer_.hold(item_for(list, given, place.field, span));
  writer_.splice(std::move(locate));
  const bool counts_nothing =
      stored->type == ir::Type{ir::Handle::Boxed} && lists_.content(list, place.field).lists.empty();
  writer_.perform(counts_nothing ? Routine::Overwrite : Routine::Set,
                  {place.array.value, index ? index : reach(place, *store.element), stored});
}

// A new list of that many holes.
Value ListTyping::make_list(const Kind& list, const ExprPtr& length) {
  const ir::VariableId made = writer_.declare({}, ir::Handle::List, true);
  writer_.emit(ir::Perform{Routine::NewList,
                           {ir::integer(Primitive::I64, ir::index_of(lists_.holds(list))),
                            ir::boolean(list.sort == Sort::Hash), length},
                           made});
  return {list, ir::read(kernel_, made)};
}

Value ListTyping::new_list(const core::Expr& expr) {
  const core::NewArray& made = *expr.as<core::NewArray>();
  const Kind kind = lists_.made_at(expr, made.is_hash);
  std::map<std::size_t, ExprPtr> items;
  std::set<std::size_t> fields;
  for (auto given = expr.operands.begin(); given != expr.operands.end(); ++given) {
    const ListTable::Field field = made.is_hash ? core::place_of_key(source_, **given++) : std::nullopt;
    const std::size_t index = field.value_or(items.size());
    items[index] = item_for(kind, values_.value(**given), field, (*given)->span);
    fields.insert(index);
  }
  if (made.is_hash) lists_.note_fields(kind, std::move(fields));
  Value list = make_list(kind, ir::integer(Primitive::I64, items.empty() ? 0 : items.rbegin()->first + 1));
  for (const auto& [index, item] : items)
    writer_.perform(Routine::Set, {list.value, ir::integer(Primitive::I64, index), item});
  if (made.repeat != 1)
    writer_.perform(Routine::Repeat, {list.value, ir::integer(Primitive::I64, made.repeat)});
  return list;
}

}  // namespace percuda::specialise
