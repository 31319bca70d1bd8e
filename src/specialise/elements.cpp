#include "src/specialise/elements.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/core/literals.hpp"
#include "src/core/records.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/prelude/text.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

using ir::ExprPtr;
using ir::Op;
using ir::Primitive;

namespace {

ExprPtr flag_of(const Value& value) {
  return ir::convert(Primitive::I32, value.defined ? value.defined : ir::boolean(true));
}

// What the hardware may add to the element in place of computing the update, if anything.
ExprPtr addend_of(const core::Update& update, const Value& operand, Storage storage) {
  const auto* apply = update.value->as<core::Apply>();
  const StorageInfo& held = info(storage);
  if (operand.kind.sort == Sort::Number || update.combiner != Combiner::Sum ||
      (held.bytes != 4 && held.bytes != 8))
    return nullptr;
  if (held.is_integer ? !is_integral(operand.kind.sort) : apply->use_integer) return nullptr;

  const Primitive type = ir::loaded_type(storage);
  if (apply->op == core::Operator::Add) return ir::convert(type, operand.value);
  if (!held.is_integer) return ir::apply(Op::Negate, {ir::convert(type, operand.value)});
  return ir::convert(type, ir::apply(Op::WrapSubtract, {ir::integer(Primitive::I64, 0),
                                                        ir::convert(Primitive::I64, operand.value)}));
}

}  // namespace

ElementTyping::ElementTyping(Typing& all)
    : source_(all.source),
      kernel_(all.kernel),
      writer_(all.writer),
      arithmetic_(all.arithmetic),
      arrays_(all.arrays),
      lists_(all.lists),
      strings_(all.strings),
      effects_(all.effects),
      variables_(all.variables),
      loops_(all.loops),
      values_(all.values),
      coercions_(all.coercions),
      items_(all.items),
      records_(all.records) {}

// The expression as an array or a hash that exists.
Value ElementTyping::container(const core::Expr& expr, Sort wanted, IfMissing if_missing) {
  const bool is_made = expr.is(core::Form::ArrayIn) || expr.is(core::Form::HashIn);
  const core::Expr& reference = is_made && if_missing == IfMissing::Fail ? *expr.operands[0] : expr;
  const Value given =
      reference.is_part() ? existing_element(reference, if_missing) : values_.value(reference);
  if (source_.is_plain() && (given.kind.sort != Sort::Array || wanted == Sort::Hash)) {
    return items_.as_list(given, wanted, reference);
  }
  const std::string subject = quote(expr.span, "this");
  if (given.kind.sort == Sort::Nothing) {
    not_supported(expr.span, fmt::format("using {}, which is undef, as an array", subject),
                  "give it an array first");
  }
  if (given.kind.sort != Sort::Array) {
    fail(Code::Type, expr.span, fmt::format("wrong rank: {} is a number where an array is needed", subject),
         "pass an array with more dimensions, or drop a subscript");
  }
  const ir::ArrayId first = given.kind.arrays.front();
  if (((arrays_[first].hash_levels >> (kernel_[first].rank - given.kind.rank) & 1) != 0) !=
      (wanted == Sort::Hash)) {
    fail(Code::Type, expr.span,
         fmt::format("Not {} reference: {}", wanted == Sort::Hash ? "a HASH" : "an ARRAY", subject));
  }
  return coercions_.defined(given, expr);
}

ExprPtr ElementTyping::length(const Value& array) {
  return array.kind.sort == Sort::Array ? ir::convert(Primitive::I64, ir::extent(kernel_, array.value))
                                        : ir::call(ir::Intrinsic::Length, {array.value});
}

Place ElementTyping::place(const core::Expr& element, IfMissing if_missing) {
  const core::Expr& subscript = *element.operands[1];
  const bool is_keyed = !element.is(core::Form::Element);
  Place found{container(*element.operands[0], is_keyed ? Sort::Hash : Sort::List, if_missing)};
  const auto* key = subscript.as<core::Literal>();
  if (is_keyed && !(key && core::is_record_key(key->bytes)))
    records_.require_none(found.array, element.operands[0]->span);
  found.field = is_keyed ? core::place_of_key(source_, subscript) : std::nullopt;
  if (!is_keyed || found.field) {
    found.index = found.field ? ir::integer(Primitive::I64, *found.field)
                              : writer_.hold(arithmetic_.to_index(values_.number(subscript), subscript.span));
  } else if (const ExprPtr bytes = strings_.bytes_of(values_.existing(subscript), subscript.span);
             found.array.kind.sort == Sort::Array) {
    found.index = writer_.hold(ir::call(ir::Intrinsic::KeyPlace, {strings_.pool(), bytes}));
  } else {
    found.key = writer_.hold(bytes);
    const ir::VariableId index = writer_.declare({}, Primitive::I64);
    writer_.emit(ir::Assign{
        index, ir::call(ir::Intrinsic::PlaceInHash, {strings_.pool(), found.array.value, found.key})});
    found.index = ir::with_range(ir::read(kernel_, index), {0, INT32_MAX});
  }
  const bool is_there = lists_.has_place_for(found.array.kind, found.field);
  found.length = is_there ? ir::integer(Primitive::I64, *found.field + 1) : length(found.array);
  // The loop's own end keeps its variable in range, unless the array changes.
  if (const core::Stmt* loop = loops_.loop_through(element);
      loop && !loops_.may_resize(*loop) && found.array.kind.sort == Sort::List) {
    found.length = ir::integer(Primitive::I64, INT64_MAX);
  }
  return found;
}

ExprPtr ElementTyping::checked_index(const Place& place, const core::Expr& element) {
  const Guess guess = place.array.kind.sort == Sort::Array ? Guess::None : coercions_.guess_of_undef();
  if (element.is(core::Form::Entry)) {
    writer_.check(ir::apply(Op::Less, {place.index, place.length}), element.span,
                  {Code::Uninitialized, "Use of uninitialized value {subject}: the hash has no such key",
                   "test it with `exists`, or give a default with `//`", quote(element.span, "here"), guess});
    return place.index;
  }
  writer_.check(ir::apply(Op::InBounds, {place.index, place.length}), element.span,
                {Code::OutOfRange, "index {} is out of range for {subject}, whose length is {}", "",
                 quote(element.operands[0]->span, "the array"), guess},
                {place.index, place.length});
  return ir::apply(Op::FromEnd, {place.index, place.length});
}

Value ElementTyping::as_loaded(const Value& array, const ExprPtr& element, Span span) {
  const Sort sort = std::max(arrays_.common(array.kind, span).content, Sort::Int);
  if (sort == Sort::Number) return plain(sort, ir::call(ir::Intrinsic::UnpackNumber, {element}));
  return sort == Sort::Fraction ? arithmetic_.fraction(element)
                                : plain(sort, ir::convert(arithmetic_.type_of(sort), element));
}

// A row or an element, at an index that is in range.
Value ElementTyping::load(const Value& array, const ExprPtr& index, Span span) {
  const Op op = array.kind.rank > 1 ? Op::Row : Op::Load;
  const ExprPtr part = ir::apply(op, {array.value, index}, span);
  const ExprPtr flags = array.definedness ? ir::apply(op, {array.definedness, index}, span) : nullptr;
  if (op == Op::Row) {
    return {.kind = {.sort = Sort::Array, .rank = array.kind.rank - 1, .arrays = array.kind.arrays},
            .value = part,
            .definedness = flags};
  }
  const Value number = as_loaded(array, part, span);
  const bool may_be_false = std::ranges::any_of(
      array.kind.arrays, [&](ir::ArrayId id) { return !arrays_[id].is_typed && arrays_[id].may_hold_false; });
  return {.kind = {.sort = number.kind.sort, .may_be_undef = flags != nullptr, .may_be_false = may_be_false},
          .value = number.value,
          .defined = flags ? ir::apply(Op::NotEqual, {flags, ir::integer(Primitive::I32, 0)}) : nullptr};
}

Value ElementTyping::existing_element(const core::Expr& element, IfMissing if_missing) {
  const Place found = place(element, coercions_.coerces_undef() ? IfMissing::Make : if_missing);
  if (coercions_.coerces_undef() && found.array.kind.sort != Sort::Array) return element_at(found, element);
  const ExprPtr index = checked_index(found, element);
  return found.array.kind.sort == Sort::Array ? load(found.array, index, element.span)
                                              : items_.item(found, index, nullptr);
}

// Past the end there is undef, which is an error only where perl would warn of it.
Value ElementTyping::element_at(const Place& found, const core::Expr& element) {
  if (lists_.has_place_for(found.array.kind, found.field)) {
    return items_.item(found, found.index, nullptr);
  }
  const ExprPtr exists = writer_.copy(ir::apply(Op::InBounds, {found.index, found.length}));
  const ExprPtr index = ir::apply(Op::FromEnd, {found.index, found.length});
  const bool is_dense = found.array.kind.sort == Sort::Array;
  if (is_dense && found.array.kind.rank > 1 && !element.is(core::Form::Element)) {
    not_supported(element.span, "part of a nested hash as a value, in a grid kernel",
                  "give all the keys at once");
  }
  Value read = is_dense ? load(found.array, index, element.span) : items_.item(found, index, exists);
  read.kind.may_be_undef = true;
  if (element.is(core::Form::Element)) read.kind.past_end = element.span;
  if (!is_dense) return read;
  read.defined = read.defined ? ir::apply(Op::And, {exists, read.defined}) : exists;
  // A row is only an address, and nothing is read through one that is not defined.
  if (read.kind.sort != Sort::Array) {
    const ExprPtr zero =
        read.kind.sort == Sort::Number ? boxed_number({}) : ir::integer(read.value->primitive(), 0);
    read.value = ir::apply(Op::Select, {exists, read.value, zero});
  }
  return read;
}

void ElementTyping::require_writable(const Value& row, Span span) {
  effects_.note_store(row.kind);
  if (row.kind.rank > 1) {
    arrays_.ask_for_lists(row.kind);
    const ir::Array& whole = kernel_[row.kind.arrays.front()];
    fail(Code::Type, span,
         fmt::format("wrong rank: {} is a whole row; {} has {} dimensions", quote(span, "this"), whole.name,
                     whole.rank),
         "store each of its elements, or pass an array of lower rank");
  }
  arrays_.note_write(row.kind, span);
}

// An array without a type that holds doubles guesses that none of them stands for a large integer.
Value ElementTyping::guarded_for(const Value& row, const Value& number, Span span) {
  const ArrayTable::Facts& facts = arrays_.common(row.kind, span);
  const Sort sort = number.kind.sort;
  if (facts.is_typed || !is_numeric(sort) || sort == Sort::Number) return number;
  Value stored = number;
  if (facts.content == Sort::Fraction && arithmetic_.fraction_sort() == Sort::Number) {
    stored.kind.sort = Sort::Number;
    stored.value = boxed_number(number);
  } else if (facts.content != Sort::Number && arithmetic_.guards().are_on() && !is_integral(sort)) {
    stored.value = writer_.hold(number.value);
    stored.kind.stands_for_integers |= sort == Sort::Whole;
    arithmetic_.guards().on_escape(stored.kind, boxed_number(plain(Sort::Fraction, stored.value)), span);
  }
  return stored;
}

Value ElementTyping::number_to_store(const Value& row, const core::Expr& source) {
  const Storage storage = row.value->array_type().storage;
  const bool is_limited = arrays_.common(row.kind, source.span).is_typed && info(storage).is_integer;
  const Restore limit = arithmetic_.storing(is_limited ? &source : nullptr, storage);
  return guarded_for(row, values_.number(source, storage == Storage::U64), source.span);
}

// What `source` gives, as a row of this kind may hold it: a number, or undef if the array has no type.
Value ElementTyping::value_to_store(const Value& row, const core::Expr& source) {
  const bool is_shared = std::ranges::any_of(
      row.kind.arrays, [&](ir::ArrayId id) { return kernel_[id].role == ir::Array::Role::Shared; });
  if (arrays_.common(row.kind, source.span).is_typed || is_shared) return number_to_store(row, source);
  Value given = values_.value(source);
  if (given.kind.sort == Sort::Array && !kernel_[row.kind.arrays.front()].comes_with_call()) {
    not_supported(source.span, "an array that holds references to other arrays",
                  "keep each in a variable of its own");
  }
  const bool keeps_text = !kernel_[row.kind.arrays.front()].comes_with_call() && is_string(given.kind.sort);
  if (keeps_text) return given;
  Value stored = guarded_for(row, coercions_.numeric(given, source.span), source.span);
  stored.kind.may_be_false |= given.kind.may_be_false || given.kind.keeps_false;
  return stored;
}

ExprPtr ElementTyping::stored_form(const Value& row, const Value& value, Span span) {
  const Storage storage = row.value->array_type().storage;
  if (arrays_.common(row.kind, span).is_typed) return arithmetic_.to_storage(value, storage, span);
  if (arrays_.common(row.kind, span).content == Sort::Text) return strings_.as_text(value);
  if (arrays_.common(row.kind, span).content == Sort::Number)
    return ir::call(ir::Intrinsic::PackNumber, {arithmetic_.widen(value, Sort::Number, span)});
  return arithmetic_.to_lossless_storage(value, storage, span);
}

void ElementTyping::store_at(const Value& row, const ExprPtr& index, const Value& value, Span span) {
  arrays_.note_content(row.kind, value.kind, span);
  // The flag is computed first, because it may depend on the element.
  const ExprPtr flag = row.definedness ? writer_.copy(flag_of(value)) : nullptr;
  const ExprPtr at = flag ? writer_.copy(index) : index;
  const ExprPtr flags =
      flag && row.definedness->is(Op::Row) ? writer_.copy(row.definedness) : row.definedness;
  writer_.emit(ir::Store{row.value, at, stored_form(row, value, span)});
  if (flag) writer_.emit(ir::Store{flags, at, flag});
}

// Perl evaluates the value before the place, but what the value must be depends on the place.
void ElementTyping::store(const core::Store& store, Span span) {
  const auto* key = store.element->operands[1]->as<core::Literal>();
  if (key && key->bytes == core::class_key) return records_.bless(store, span);
  Place found;
  ExprPtr index;
  ir::Block locate = variables_.capture_conditional([&] {
    found = place(*store.element);
    if (found.array.kind.sort == Sort::Array) index = checked_index(found, *store.element);
  });
  if (!index) return items_.store_in_list(store, found, std::move(locate), span);
  require_writable(found.array, store.element->span);
  const Value given = value_to_store(found.array, *store.value);
  writer_.splice(std::move(locate));
  store_at(found.array, index, given, span);
}

void ElementTyping::update(const core::Update& update, Span span) {
  const Place found = place(*update.element);
  const Value& row = found.array;
  require_writable(row, update.element->span);
  const Storage storage = row.value->array_type().storage;
  Value operand =
      values_.number(*update.operand, storage == Storage::U64 || update.combiner >= Combiner::BitAnd);
  operand.value = writer_.hold(operand.value);
  const ExprPtr index = row.definedness ? writer_.copy(checked_index(found, *update.element))
                                        : checked_index(found, *update.element);

  ir::Update typed{update.combiner, row.value, index, addend_of(update, operand, storage),
                   writer_.declare("old", ir::loaded_type(storage))};
  Value old = load(row, index, update.element->span);
  old.value = as_loaded(row, ir::read(kernel_, typed.old), span).value;
  const Restore known = values_.substituting({{update.old, old}, {update.operand.get(), operand}});
  typed.body = writer_.capture([&] {
    const Value result = number_to_store(row, *update.value);
    // The hardware adds at most 64 bits, so a sum alone does not make a Perl array any wider.
    const bool stays_signed = update.combiner == Combiner::Sum && result.kind.sort == Sort::Wide;
    if (!stays_signed) arrays_.note_content(row.kind, result.kind, span);
    typed.value = stored_form(row, result, span);
  });

  const bool defines =
      std::any_of(update.value->operands.begin(), update.value->operands.end(),
                  [](const core::ExprPtr& part) { return part->is(core::Operator::OrZero); });
  if (row.definedness && defines) {
    writer_.emit(ir::Update{Combiner::BitOr,
                            row.definedness,
                            index,
                            nullptr,
                            writer_.declare({}, Primitive::I32),
                            {},
                            ir::integer(Primitive::I32, 1)});
  }
  writer_.emit(std::move(typed));
}

Value ElementTyping::new_array(const core::Expr& expr, const std::string& name) {
  if (expr.as<core::NewArray>()->is_shared) return arrays_.whole(arrays_.shared_for(expr, name));
  const ir::ArrayId id = arrays_.local_for(expr, name.empty() ? "@list" : name);
  Value made = arrays_.whole(id);
  if (kernel_[id].role == ir::Array::Role::Table) return made;

  // Each evaluation fills the same memory.
  variables_.make_stale(id);
  fill(made, expr);
  return made;
}

void ElementTyping::fill(const Value& array, const core::Expr& made) {
  const std::int64_t repeat = made.as<core::NewArray>()->repeat;
  const auto fill_from = [&](const ExprPtr& start) {
    for (std::size_t at = 0; at < made.operands.size(); ++at) {
      const core::Expr& item = *made.operands[at];
      const ExprPtr offset = ir::integer(Primitive::I64, at);
      const ExprPtr index = start ? ir::apply(Op::Add, {start, offset}) : offset;
      if (array.kind.rank > 1) {
        fill(load(array, index, item.span), item);
      } else {
        store_at(array, index, value_to_store(array, item), item.span);
      }
    }
  };
  if (repeat == 1) return fill_from(nullptr);
  const ir::VariableId copy = writer_.declare({}, Primitive::I64);
  writer_.emit(ir::For{copy, ir::integer(Primitive::I64, 0), ir::integer(Primitive::I64, repeat),
                       variables_.capture_conditional([&] {
                         fill_from(ir::apply(
                             Op::Multiply,
                             {ir::read(kernel_, copy), ir::integer(Primitive::I64, made.operands.size())}));
                       })});
}

}  // namespace percuda::specialise
