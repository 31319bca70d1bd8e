#include "src/specialise/aliases.hpp"

#include <algorithm>

#include "src/core/literals.hpp"
#include "src/ir/make.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {

using ir::ExprPtr;
using ir::Intrinsic;
using ir::Op;
using ir::Primitive;

namespace {

bool overlap(const auto& one, const auto& other) {
  return std::ranges::find_first_of(one, other) != one.end();
}

}  // namespace

AliasGuards::AliasGuards(Typing& all)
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
      elements_(all.elements),
      items_(all.items),
      edits_(all.edits) {}

// An original may be in a temporary that this path has not set.
bool AliasGuards::is_unset(const core::Expr& value) const {
  const auto* held = value.as<core::Read>();
  const Sort sort = held ? variables_.kind_of(held->variable).sort : Sort::Nothing;
  return sort == Sort::Mixed || sort == Sort::Stale;
}

Value AliasGuards::if_tied(const core::Expr& array, bool is_wanted) {
  Value undef = values_.value({array.span, core::Constant{}});
  if (is_unset(array)) return undef;
  Value given = values_.value(array);
  if (given.kind.sort == Sort::Array) return is_wanted ? given : undef;
  std::erase_if(given.kind.lists, [&](ListId id) {
    return lists_.types_of({.lists = {id}}).contains(std::nullopt) == is_wanted;
  });
  return given.kind.lists.empty() ? undef : given;
}

ExprPtr AliasGuards::may_be_same(const core::Expr& one, const core::Expr& other) {
  if (is_unset(one)) return ir::boolean(false);
  const Value first = values_.value(one);
  return first.kind.sort == Sort::Nothing ? ir::boolean(false) : may_be_same(first, values_.value(other));
}

ExprPtr AliasGuards::may_be_same(const Value& one, const Value& other) {
  if (overlap(one.kind.arrays, other.kind.arrays)) {
    if (!source_.is_plain()) return one.defined ? one.defined : ir::boolean(true);
    // Rows of a typed array have no addresses of their own.
    if (std::ranges::any_of(one.kind.arrays, [&](ir::ArrayId id) { return kernel_[id].rank > 1; }))
      arrays_.ask_for_lists(one.kind);
  } else if (!overlap(one.kind.lists, other.kind.lists)) {
    return ir::boolean(false);
  }
  return ir::call(Intrinsic::MayBeSame, {strings_.box(one), strings_.box(other)});
}

// A loop's variable stays the same scalar in perl, but here it is whatever has its index.
void AliasGuards::refuse_moving_aliased(const Value& list, Span span) {
  for (const core::Stmt* loop : loops_.through_arrays()) {
    writer_.check(ir::apply(Op::Not, {may_be_same(values_.value(*loop->as<core::Count>()->over), list)}),
                  span,
                  {Code::NotSupported,
                   "not supported: removing or moving elements of an array while `for` goes through it",
                   "loop with `while`, or over a copy",
                   {},
                   Guess::CopyWillDo});
  }
}

// An alias holds an element of the array by its index, through a call of a sub.
void AliasGuards::guard_moves_in_subs(const core::Expr& array, Span span) {
  writer_.check(ir::boolean(!overlap(values_.value(array).kind.lists, effects_.of_subs().moved)), span,
                {Code::NotSupported,
                 "not supported: shifting an array in a recursive sub, while a list holds an element of it",
                 "copy the element to a `my` variable",
                 {},
                 Guess::CopyWillDo});
}

// A number may come back from a call in a wider sort.
void AliasGuards::require_unchanged(const ExprPtr& before, const Value& now, Span span) {
  const ExprPtr after = writer_.hold(strings_.box(now));
  const auto agree = [&](Intrinsic part) {
    return ir::apply(Op::Equal, {ir::call(part, {before}), ir::call(part, {after})});
  };
  const auto both = [](const ExprPtr& one, const ExprPtr& other) { return ir::apply(Op::And, {one, other}); };
  const ExprPtr are_numbers = both(has_tag_below(before, pc::Tag::Text), has_tag(after, pc::Tag::Fraction));
  writer_.check(ir::apply(Op::Or, {both(agree(Intrinsic::TagOf), agree(Intrinsic::UnboxSigned)),
                                   both(are_numbers, agree(Intrinsic::UnboxFraction))}),
                span,
                {Code::NotSupported,
                 "not supported: recursion that changes a value which this statement has listed or passed",
                 "copy the values to `my` variables first",
                 {},
                 Guess::CopyWillDo});
}

std::function<void()> AliasGuards::watch_variable(const core::Expr& variable, const core::Call& call,
                                                  Span span) {
  if (std::ranges::count(call.results, variable.as<core::Read>()->variable) == 0) return nullptr;
  const Value given = values_.value(variable);
  if (given.kind.sort == Sort::Code) return nullptr;
  if (given.kind.sort == Sort::Array) arrays_.ask_for_lists(given.kind);
  return [this, &variable, span, before = writer_.copy(strings_.box(given))] {
    require_unchanged(before, values_.value(variable), span);
  };
}

std::function<void()> AliasGuards::watch_parts(const core::Expr& part, Span span) {
  const Value held = values_.value(*part.operands[0]);
  if (overlap(held.kind.arrays, effects_.of_subs().stored_arrays)) arrays_.ask_for_lists(held.kind);
  const bool is_hash = part.is(core::Form::Entry);
  const Kind kind = lists_.narrowed(held.kind, is_hash ? Sort::Hash : Sort::List);
  if (!overlap(kind.lists, effects_.of_subs().stored_lists)) return nullptr;

  const ExprPtr zero = ir::integer(Primitive::I64, 0);
  const ExprPtr boxed = writer_.copy(strings_.box(held));
  const Place whole{.array = {kind, writer_.copy(ir::call(Intrinsic::UnboxList, {boxed}))},
                    .field = is_hash ? core::place_of_key(source_, *part.operands[1]) : std::nullopt};
  ExprPtr first = zero;
  ExprPtr count = writer_.copy(ir::apply(Op::Select, {has_tag(boxed, is_hash ? pc::Tag::Hash : pc::Tag::List),
                                                      elements_.length(whole.array), zero}));
  if (whole.field || (!is_hash && !core::is_undef(*part.operands[1]))) {
    const ExprPtr index = whole.field
                              ? ir::integer(Primitive::I64, *whole.field)
                              : writer_.copy(arithmetic_.to_index(
                                    coercions_.numeric(values_.or_zero(*part.operands[1]), span), span));
    first = writer_.copy(ir::apply(Op::FromEnd, {index, count}));
    count = writer_.copy(ir::convert(Primitive::I64, ir::apply(Op::InBounds, {index, count})));
  }

  const Value copies = items_.make_list(lists_.made_at(part, false), count);
  edits_.for_each_index(zero, count, [&](const ExprPtr& at) {
    const Value part_before = items_.item(whole, ir::apply(Op::Add, {first, at}), nullptr);
    writer_.perform(ir::Routine::Set,
                    {copies.value, at, items_.item_for(copies.kind, part_before, {}, span)});
  });
  return [=, this] {
    edits_.for_each_index(zero, count, [&](const ExprPtr& at) {
      const ExprPtr index = writer_.copy(ir::apply(Op::Add, {first, at}));
      writer_.unless(ir::apply(Op::LessEqual, {elements_.length(whole.array), index}), [&] {
        require_unchanged(writer_.copy(strings_.box(items_.item({copies}, at, nullptr))),
                          items_.item(whole, index, nullptr), span);
      });
    });
  };
}

// A typed array keeps its shape.
void AliasGuards::create(const core::Expr& part) {
  const Place found = elements_.place(part);
  const Kind& whole = found.array.kind;
  const Value undef = values_.value({part.span, core::Constant{}});
  if (whole.sort == Sort::Array || lists_.has_store_rule(whole) || lists_.always_has(whole, found.field))
    return;

  const bool is_hash = whole.sort == Sort::Hash;
  writer_.unless(
      is_hash ? values_.exists_at(found, part) : ir::apply(Op::InBounds, {found.index, found.length}), [&] {
        const ExprPtr index = writer_.copy(items_.reach(found, part));
        writer_.perform(ir::Routine::Set,
                        {found.array.value, index, items_.item_for(whole, undef, found.field, part.span)});
      });
}

}  // namespace percuda::specialise
