#include "src/specialise/edits.hpp"

#include "src/core/literals.hpp"
#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

using How = core::Edit::How;
using ir::ExprPtr;
using ir::Primitive;
using ir::Routine;

namespace {

bool edits_hash(How how) { return how == How::Merge || how == How::AddPairs || how == How::Delete; }

}  // namespace

EditTyping::EditTyping(Typing& all)
    : source_(all.source),
      signature_(all.signature),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      arrays_(all.arrays),
      lists_(all.lists),
      strings_(all.strings),
      effects_(all.effects),
      variables_(all.variables),
      values_(all.values),
      coercions_(all.coercions),
      elements_(all.elements),
      items_(all.items),
      aliases_(all.aliases),
      cells_(all.cells),
      records_(all.records) {}

void EditTyping::add_from_hash(const Value& list, const core::Edit& edit) {
  const Value hash = elements_.container(*edit.operands.back(), Sort::Hash);
  records_.require_none(hash, edit.operands.back()->span);
  if (edit.how != How::Keys && lists_.is_returned(list.kind)) lists_.note_returned_items(hash.kind);
  if (edit.how == How::Merge) {
    lists_.note_entries(list.kind, hash.kind);
    return writer_.perform(Routine::Merge, {list.value, hash.value});
  }
  using enum pc::Entries;
  const pc::Entries wanted = edit.how == How::Keys     ? Keys
                             : edit.how == How::Values ? Values
                             : edit.how == How::Pairs  ? Pairs
                                                       : NextPair;
  if (lists_.is_handed_back(hash.kind))
    writer_.perform(Routine::AddEntries,
                    {hash.value, hash.value, ir::integer(Primitive::I64, static_cast<pc::i64>(Arrange))});
  if (wanted != Keys) lists_.note_content(list.kind, lists_.content(hash.kind));
  if (wanted != Values)
    lists_.note_content(list.kind,
                        join({Sort::Text}, {lists_.has_computed_keys() ? Sort::Wide : Sort::Nothing}));
  writer_.perform(Routine::AddEntries,
                  {list.value, hash.value, ir::integer(Primitive::I64, static_cast<pc::i64>(wanted))});
}

void EditTyping::ask_host(const Value& results, const core::Edit& edit) {
  const Value request = list_to_read(*edit.operands[2]);
  lists_.note_returned_items(request.kind);
  const auto answers =
      static_cast<core::Answers>(core::constant_number(*edit.operands[1]).value().as_integer());
  lists_.note_content(results.kind,
                      answers == core::Answers::Integers ? Kind{Sort::Int} : Kind{Sort::Text, true});
  if (answers == core::Answers::Anything) {
    const auto field = [&](std::string_view key) {
      return core::place_of_key(source_, {{}, core::Literal{std::string(key)}}).value();
    };
    const Kind objects = lists_.made_at(*edit.operands[1], true);
    lists_.note_fields(objects, {field(core::opaque_key), field(core::class_key)});
    lists_.note_content(objects, {Sort::Int}, field(core::opaque_key));
    lists_.note_content(objects, {Sort::Text}, field(core::class_key));
    lists_.note_class(objects, std::nullopt);
    lists_.note_content(results.kind, join({Sort::Number}, objects));
  }
  writer_.perform(Routine::CallHost, {results.value, strings_.pool(), request.value});
}

void EditTyping::delete_entry(const Value& hash, const core::Expr& key) {
  const ListTable::Field field = core::place_of_key(source_, key);
  const ExprPtr place = field ? ir::integer(Primitive::I64, *field)
                              : writer_.copy(ir::call(ir::Intrinsic::PlaceInHash,
                                                      {strings_.pool(), hash.value,
                                                       strings_.bytes_of(values_.existing(key), key.span)}));
  lists_.note_removal(hash.kind, field);
  writer_.unless(ir::apply(ir::Op::LessEqual, {elements_.length(hash), place}), [&] {
    if (!field) return writer_.perform(Routine::DeleteKey, {hash.value, place});
    writer_.perform(Routine::Set, {hash.value, place, ir::call(ir::Intrinsic::BoxMissing)});
  });
}

void EditTyping::edit(const core::Edit& edit, Span span) {
  const core::Expr& first = *edit.operands.front();
  const core::Expr& last = *edit.operands.back();
  if (edit.how == How::Rebind) return cells_.rebind(*edit.operands[1], last);
  // Only emptying is done to both arrays and hashes.
  const bool is_hash =
      edits_hash(edit.how) || (edit.how == How::Resize && values_.value(first).kind.sort == Sort::Hash);
  const Value list = elements_.container(first, is_hash ? Sort::Hash : Sort::List);
  if (list.kind.sort == Sort::Array) {
    // Only the runtime's sort can do without a list that holds all that the array does.
    if (edit.how == How::Refill && signature_.parallel) return refill(list, edit, span);
    if (edit.how == How::Splice || edit.how == How::Refill) arrays_.ask_for_lists(list.kind);
    return writer_.check(
        ir::boolean(false), span,
        {Code::OutOfRange, "out of range: {subject} is a typed array, which keeps its length",
         "pass a Perl array, which may grow", quote(first.span, "this")});
  }
  if (core::drops_elements(edit.how)) {
    aliases_.refuse_moving_aliased(list, span);
    if (variables_.is_in_sub()) effects_.note_move_in_sub(list.kind);
  }
  if (edit.how != How::Reserve) effects_.note_resize(list.kind);
  switch (edit.how) {
    case How::Push: {
      const ExprPtr item = writer_.hold(items_.item_for(list.kind, values_.value(last), {}, last.span));
      writer_.perform(
          Routine::Reserve,
          {list.value, ir::apply(ir::Op::Add, {elements_.length(list), ir::integer(Primitive::I64, 1)})});
      return writer_.perform(Routine::Add, {list.value, item});
    }
    case How::PushAlias: return cells_.push_alias(list, last);
    case How::Reserve: {
      const ExprPtr count = writer_.hold(arithmetic_.to_signed(values_.number(last), last.span));
      const ExprPtr total = ir::apply(ir::Op::WrapAdd, {elements_.length(list), count});
      return writer_.perform(
          Routine::Reserve,
          {list.value, ir::apply(ir::Op::Select, {ir::apply(ir::Op::Less, {total, count}), count, total})});
    }
    case How::AddPairs: {
      const Value pairs = list_to_read(last);
      lists_.note_pairs(list.kind, lists_.content(pairs.kind));
      return writer_.perform(Routine::Merge, {list.value, pairs.value});
    }
    case How::Ask: return ask_host(list, edit);
    case How::Delete: return delete_entry(list, last);
    case How::Pop: return writer_.perform(Routine::Pop, {list.value, items_.hole_of(list.kind)});
    case How::Shift: return writer_.perform(Routine::Shift, {list.value, items_.hole_of(list.kind)});
    case How::Resize:
      if (core::constant_number(last) != Number{}) lists_.note_holes(list.kind);
      if (is_hash) lists_.note_removal(list.kind, {});
      [[fallthrough]];
    case How::Repeat:
      return writer_.perform(edit.how == How::Resize ? Routine::Resize : Routine::Repeat,
                             {list.value, arithmetic_.to_signed(values_.number(last), last.span)});
    case How::Append:
    case How::Refill:
    case How::Splice: return insert(list, edit, span);
    case How::SortUp:
    case How::SortDown:
      return writer_.perform(Routine::Sort, {list.value, ir::boolean(edit.how == How::SortDown)});
    default: return add_from_hash(list, edit);
  }
}

// The array as a list of values: itself, or a copy of a row of a typed array or of a list with aliases.
Value EditTyping::list_to_read(const core::Expr& expr) {
  Value array = elements_.container(expr, Sort::List);
  const bool is_typed = array.kind.sort == Sort::Array;
  if (!is_typed && lists_.cells_of(array.kind).lists.empty()) return array;
  if (array.kind.rank > 1) arrays_.ask_for_lists(array.kind);
  const Kind kind = lists_.made_at(expr, false);
  const ExprPtr size = writer_.copy(elements_.length(array));
  Value copy = items_.make_list(kind, size);
  for_each_index(ir::integer(Primitive::I64, 0), size, [&](const ExprPtr& index) {
    const Value element =
        is_typed ? elements_.load(array, index, expr.span) : items_.item({array}, index, nullptr);
    writer_.perform(Routine::Set, {copy.value, index, items_.item_for(kind, element, {}, expr.span)});
  });
  return copy;
}

void EditTyping::refill(const Value& typed, const core::Edit& edit, Span span) {
  elements_.require_writable(typed, span);
  const core::Expr& source = *edit.operands.back();
  const Value items = list_to_read(source);
  writer_.check(ir::apply(ir::Op::Equal, {elements_.length(items), elements_.length(typed)}), span,
                {Code::OutOfRange, "out of range: a typed array keeps its shape, and holds only numbers",
                 "pass a Perl array, which may grow"});
  for_each_index(ir::integer(Primitive::I64, 0), elements_.length(typed), [&](const ExprPtr& index) {
    elements_.store_at(
        typed, index,
        coercions_.numeric(coercions_.defined(items_.item({items}, index, nullptr), source), span), span);
  });
}

void EditTyping::insert(const Value& list, const core::Edit& edit, Span span) {
  const bool appends = edit.how == How::Append;
  const ExprPtr offset =
      appends ? elements_.length(list) : arithmetic_.to_signed(values_.number(*edit.operands[1]), span);
  const ExprPtr count = appends ? ir::integer(Primitive::I64, 0)
                                : arithmetic_.to_signed(values_.number(*edit.operands[2]), span);
  const Value inserted = list_to_read(*edit.operands.back());
  const Kind content = lists_.content(inserted.kind);
  lists_.note_content(list.kind, content);
  if (lists_.is_returned(list.kind)) lists_.note_returned_items(inserted.kind);
  const auto splice_at = [&](const ExprPtr& place) {
    const auto holds = [&](const Value& one) {
      return ir::integer(Primitive::I64, ir::index_of(lists_.holds(one.kind)));
    };
    writer_.perform(Routine::Splice,
                    {list.value, place, count, inserted.value, holds(list), holds(inserted)});
  };
  if (is_on_heap(content.sort) || !lists_.stored_as(list.kind, span)) return splice_at(offset);

  // The list stands for a typed array, whose store rule each new item must pass.
  const ExprPtr first = writer_.copy(offset);
  const ExprPtr end = writer_.copy(ir::apply(ir::Op::Add, {first, elements_.length(inserted)}));
  splice_at(first);
  for_each_index(first, end, [&](const ExprPtr& index) {
    const ExprPtr stored = items_.item_for(list.kind, items_.item({list}, index, nullptr), {}, span);
    writer_.perform(Routine::Set, {list.value, index, stored});
  });
}

void EditTyping::for_each_index(const ExprPtr& first, const ExprPtr& end,
                                const std::function<void(const ExprPtr&)>& trip) {
  const ir::VariableId counter = writer_.declare({}, Primitive::I64);
  writer_.emit(ir::For{counter, first, end, writer_.capture([&] { trip(ir::read(kernel_, counter)); })});
}

}  // namespace percuda::specialise
