#include "src/specialise/cells.hpp"

#include "src/core/records.hpp"
#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

using ir::ExprPtr;
using ir::Intrinsic;
using ir::Op;
using ir::Routine;

namespace {

ExprPtr place_in_cell(std::size_t place) { return ir::integer(ir::Primitive::I64, place); }

ExprPtr cell_at(const ExprPtr& list, const ExprPtr& index) {
  return ir::call(Intrinsic::CellIn, {ir::call(Intrinsic::BoxedAt, {list, index})});
}

ExprPtr content_of(const ExprPtr& cell) {
  return ir::call(Intrinsic::BoxedAt, {cell, place_in_cell(core::cell_place)});
}
ExprPtr mark_of(const ExprPtr& cell) {
  return ir::call(Intrinsic::BoxedAt, {cell, place_in_cell(core::fixed_place)});
}

// Null unless the cell is a proxy.
ExprPtr home_of(const ExprPtr& cell) {
  const ExprPtr mark = mark_of(cell);
  return ir::select(ir::Handle::List, has_tag(mark, pc::Tag::Alias), ir::call(Intrinsic::CellIn, {mark}),
                    ir::call(Intrinsic::UnboxList, {mark}));
}

}  // namespace

CellTyping::CellTyping(Typing& all)
    : kernel_(all.kernel),
      writer_(all.writer),
      arrays_(all.arrays),
      lists_(all.lists),
      values_(all.values),
      elements_(all.elements),
      items_(all.items) {}

Value CellTyping::cell_of(const core::Expr& expr) {
  const core::Expr& part = *expr.operands[0];
  const Place found = elements_.place(part);
  const Value& whole = found.array;
  arrays_.ask_for_lists(whole.kind);
  const Kind own = lists_.cells_made_at(expr, whole.kind);
  lists_.note_write(whole.kind);

  const ExprPtr is_there =
      writer_.copy(whole.kind.sort == Sort::Hash ? values_.exists_at(found, part)
                                                 : ir::apply(Op::InBounds, {found.index, found.length}));
  const ExprPtr index = ir::apply(Op::FromEnd, {found.index, found.length});
  const ir::VariableId variable = writer_.declare({}, ir::Handle::List, true);
  const ExprPtr cell = ir::read(kernel_, variable);
  writer_.emit(ir::Assign{variable, ir::select(ir::Handle::List, is_there, cell_at(whole.value, index),
                                               ir::call(Intrinsic::NoList))});
  writer_.unless(ir::call(Intrinsic::IsList, {cell}), [&] {
    const ExprPtr held = writer_.hold(
        items_.item_as_it_is(own, items_.item(found, index, is_there), core::cell_place, expr.span));
    writer_.emit(ir::Assign{variable, items_.make_list(own, place_in_cell(1)).value});
    writer_.perform(Routine::Set, {cell, place_in_cell(core::cell_place), held});
    writer_.unless(ir::apply(Op::Not, {is_there}), [&] {
      writer_.perform(Routine::Set, {whole.value, index, ir::call(Intrinsic::BoxAlias, {cell})});
    });
  });
  if (!lists_.ties_of(own).empty()) tie(variable, whole, own);
  Kind cells = lists_.cells_of(whole.kind);
  if (cells.lists.empty()) cells = own;
  return {cells, cell};
}

// The variable has the cell of an item of the list. If that is a typed array, it gets a proxy.
void CellTyping::tie(ir::VariableId variable, const Value& list, const Kind& proxy) {
  const ExprPtr home = ir::read(kernel_, variable);
  const ExprPtr rule = writer_.copy(ir::call(Intrinsic::StoreRule, {list.value}));
  writer_.unless(ir::apply(Op::Equal, {rule, place_in_cell(0)}), [&] {
    const ExprPtr mark = place_in_cell(core::fixed_place);
    const ExprPtr negative =
        ir::convert(ir::Primitive::I128, ir::apply(Op::Subtract, {place_in_cell(0), rule}));
    writer_.perform(Routine::Set, {home, mark, ir::call(Intrinsic::BoxInteger, {negative})});
    const ExprPtr made = items_.make_list(proxy, place_in_cell(2)).value;
    writer_.perform(Routine::Set, {made, mark, ir::call(Intrinsic::BoxList, {home})});
    writer_.emit(ir::Assign{variable, made});
  });
}

void CellTyping::fetch(const Place& place, const ExprPtr& index, const ExprPtr& exists) {
  const bool is_cell = place.field == core::cell_place && !lists_.ties_of(place.array.kind).empty();
  if (!is_cell && lists_.ties_of(lists_.cells_of(place.array.kind)).empty()) return;
  ExprPtr cell = is_cell ? place.array.value : cell_at(place.array.value, index);
  cell =
      writer_.copy(exists ? ir::select(ir::Handle::List, exists, cell, ir::call(Intrinsic::NoList)) : cell);
  const ExprPtr is_due =
      ir::apply(Op::And, {ir::call(Intrinsic::IsList, {cell}), has_tag(mark_of(cell), pc::Tag::Hash)});
  writer_.unless(ir::apply(Op::Not, {is_due}), [&] {
    const ExprPtr home = writer_.copy(home_of(cell));
    writer_.perform(Routine::Set, {cell, place_in_cell(core::cell_place), content_of(home)});
    writer_.perform(Routine::Set,
                    {cell, place_in_cell(core::fixed_place), ir::call(Intrinsic::BoxAlias, {home})});
  });
}

void CellTyping::push_alias(const Value& list, const core::Expr& cell) {
  const Value given = elements_.container(cell, Sort::Hash);
  lists_.note_aliases(list.kind, given.kind);
  lists_.content(list.kind);
  writer_.perform(Routine::Reserve,
                  {list.value, ir::apply(Op::Add, {elements_.length(list), place_in_cell(1)})});
  writer_.perform(Routine::Add, {list.value, ir::call(Intrinsic::BoxAlias, {given.value})});
}

void CellTyping::rebind(const core::Expr& part, const core::Expr& cell) {
  const Place found = elements_.place(part);
  const Kind& whole = found.array.kind;
  arrays_.ask_for_lists(whole);
  const ExprPtr index = writer_.copy(items_.reach(found, part));
  if (core::is_undef(cell)) {
    return writer_.perform(
        Routine::Set,
        {found.array.value, index, items_.item_for(whole, values_.value(cell), found.field, part.span)});
  }
  const Value given = elements_.container(cell, Sort::Hash);
  lists_.note_aliases(whole, given.kind);
  lists_.note_write(whole);
  ExprPtr own = given.value;
  if (!lists_.ties_of(given.kind).empty()) {
    const ExprPtr home = writer_.copy(home_of(own));
    own = ir::select(ir::Handle::List, ir::call(Intrinsic::IsList, {home}), home, own);
  }
  writer_.perform(Routine::Set, {found.array.value, index, ir::call(Intrinsic::BoxAlias, {own})});
}

void CellTyping::require_changeable(const Value& cell, Span span) {
  if (!lists_.some_class_has(cell.kind, core::fixed_place)) return;
  writer_.check(
      ir::apply(Op::Not, {has_tag(mark_of(cell.value), pc::Tag::Natural)}), span,
      {Code::NotSupported, "not supported: assigning to a constant, or to a scalar of the kernel's caller",
       "copy it to a `my` variable; to hand a value out, return it"});
}

void CellTyping::set_content(const Value& cell, const Value& value, Span span) {
  require_changeable(cell, span);
  const ExprPtr place = place_in_cell(core::cell_place);
  const auto item = [&](const Value& stored) {
    return items_.item_as_it_is(cell.kind, stored, core::cell_place, span);
  };
  const std::set<Storage> ties = lists_.ties_of(cell.kind);
  if (ties.empty()) return writer_.perform(Routine::Set, {cell.value, place, item(value)});

  const ExprPtr home = writer_.copy(home_of(cell.value));
  writer_.emit(ir::If{
      ir::call(Intrinsic::IsList, {home}), writer_.capture([&] {
        const ExprPtr rule = ir::apply(Op::WrapSubtract,
                                       {place_in_cell(0), ir::call(Intrinsic::UnboxSigned, {mark_of(home)})});
        writer_.perform(Routine::Set,
                        {home, place, item(items_.by_numbered_rule(ties, writer_.copy(rule), value, span))});
        writer_.perform(Routine::Set,
                        {cell.value, place_in_cell(core::fixed_place), ir::call(Intrinsic::BoxList, {home})});
      }),
      writer_.capture([&] {
        writer_.perform(Routine::Set, {cell.value, place, item(value)});
      })});
}

// The index is in range.
void CellTyping::set_item(const Place& place, const ExprPtr& index, const Value& value, Span span) {
  const Value& list = place.array;
  const Value stored = items_.by_store_rule(list, value, span);
  const auto set_here = [&](const ExprPtr& at) {
    writer_.perform(Routine::Set,
                    {list.value, at, items_.item_as_it_is(list.kind, stored, place.field, span)});
  };
  const Kind cells = lists_.cells_of(list.kind);
  if (cells.lists.empty()) return set_here(index);

  const ExprPtr at = writer_.copy(index);
  const Value cell{cells, writer_.copy(cell_at(list.value, at))};
  ir::Block through = writer_.capture([&] { set_content(cell, stored, span); });
  writer_.emit(ir::If{ir::call(Intrinsic::IsList, {cell.value}), std::move(through),
                      writer_.capture([&] { set_here(at); })});
}

}  // namespace percuda::specialise
