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
  Kind cells = lists_.cells_of(whole.kind);
  if (cells.lists.empty()) cells = own;
  return {cells, cell};
}

void CellTyping::push_alias(const Value& list, const core::Expr& cell) {
  const Value given = elements_.container(cell, Sort::Hash);
  lists_.note_aliases(list.kind, given.kind);
  lists_.note_foreign_cells(list.kind);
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
  writer_.perform(Routine::Set, {found.array.value, index, ir::call(Intrinsic::BoxAlias, {given.value})});
}

void CellTyping::require_changeable(const Value& cell, Span span) {
  if (!lists_.some_class_has(cell.kind, core::fixed_place)) return;
  const ExprPtr mark = ir::call(Intrinsic::BoxedAt, {cell.value, place_in_cell(core::fixed_place)});
  writer_.check(
      has_tag(mark, pc::Tag::Missing), span,
      {Code::NotSupported, "not supported: assigning to a constant, or to a scalar of the kernel's caller",
       "copy it to a `my` variable; to hand a value out, return it"});
}

// The index is in range.
void CellTyping::set_item(const Place& place, const ExprPtr& index, const Value& value, Span span) {
  const Value& list = place.array;
  const auto set_here = [&](const ExprPtr& at) {
    writer_.perform(Routine::Set, {list.value, at, items_.item_for(list.kind, value, place.field, span)});
  };
  const Kind cells = lists_.cells_of(list.kind);
  if (cells.lists.empty()) return set_here(index);

  const ExprPtr at = writer_.copy(index);
  const Value cell{cells, writer_.copy(cell_at(list.value, at))};
  ir::Block through = writer_.capture([&] {
    require_changeable(cell, span);
    const Value stored =
        items_.by_store_rule(lists_.has_foreign_cells(list.kind) ? cells : list.kind, value, span);
    writer_.perform(Routine::Set, {cell.value, place_in_cell(core::cell_place),
                                   items_.item_as_it_is(cells, stored, core::cell_place, span)});
  });
  writer_.emit(ir::If{ir::call(Intrinsic::IsList, {cell.value}), std::move(through),
                      writer_.capture([&] { set_here(at); })});
}

}  // namespace percuda::specialise
