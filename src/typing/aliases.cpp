// Typing what follows from perl's lists of aliases.

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/typing/typer.hpp"

namespace percuda::typing {
namespace {

template <class Ids>
bool overlap(const Ids& one, const Ids& other) {
  return std::ranges::find_first_of(one, other) != one.end();
}

}  // namespace

// The first may be a temporary that this path has not set.
ir::ExprPtr Typer::may_be_same(const core::Expr& one, const core::Expr& other) {
  const auto* held = one.as<core::Read>();
  const Sort sort = held ? kinds_.value()[held->variable].sort : Sort::Nothing;
  if (sort == Sort::Mixed || sort == Sort::Stale) return ir::boolean(false);
  const Value first = value(one);
  return may_be_same(first, value(other));
}

ir::ExprPtr Typer::may_be_same(const Value& one, const Value& other) {
  if (overlap(one.kind.arrays, other.kind.arrays)) {
    if (!source_.is_plain()) return one.defined ? one.defined : ir::boolean(true);
    // Rows of a typed array have no addresses of their own.
    if (std::ranges::any_of(one.kind.arrays, [&](ir::ArrayId id) { return kernel_[id].rank > 1; }))
      arrays_.ask_for_lists(one.kind);
  } else if (!overlap(one.kind.lists, other.kind.lists)) {
    return ir::boolean(false);
  }
  const auto address = [&](const Value& reference) {
    return ir::call(ir::Intrinsic::UnboxSigned, {strings_.box(reference)});
  };
  return ir::apply(ir::Op::Equal, {address(one), address(other)});
}

// A loop's variable stays the same scalar in perl, but here it is whatever has its index.
void Typer::refuse_moving_aliased(const Value& list, Span span) {
  for (const core::Stmt* loop : loops_through_) {
    writer_.check(ir::apply(ir::Op::Not, {may_be_same(value(*loop->as<core::Count>()->over), list)}), span,
                  {Code::NotSupported,
                   "not supported: removing or moving elements of an array while `for` goes through it",
                   "loop with `while`, or over a copy"});
  }
}

// A typed array keeps its shape. A list that a parallel loop has as an array can grow only in the serial
// loop.
void Typer::create(const core::Expr& part) {
  const Place found = place(part);
  const Kind& whole = found.array.kind;
  const Value undef = value({part.span, core::Constant{}});
  if (whole.sort == Sort::Array) {
    if (source_.is_plain() || arrays_.common(whole, part.span).is_typed) return;
    return writer_.check(ir::apply(ir::Op::InBounds, {found.index, found.length}), part.span,
                         {Code::Internal, "this loop must run serially"});
  }
  if (lists_.has_store_rule(whole) || lists_.always_has(whole, found.field)) return;

  const bool is_hash = whole.sort == Sort::Hash;
  writer_.unless(is_hash ? exists(part) : ir::apply(ir::Op::InBounds, {found.index, found.length}), [&] {
    if (!is_hash || found.field) {
      const ir::ExprPtr index = writer_.copy(reach(found, part));
      return writer_.perform(ir::Routine::Set,
                             {found.array.value, index, item_for(whole, undef, found.field, part.span)});
    }
    const Kind pair = lists_.made_at(part, false);
    const ir::ExprPtr key = writer_.hold(item_for(pair, value(*part.operands[1]), {}, part.span));
    lists_.note_holes(pair);
    const Value pairs = make_list(pair, ir::integer(ir::Primitive::I64, 2));
    writer_.perform(ir::Routine::Set, {pairs.value, ir::integer(ir::Primitive::I64, 0), key});
    note_resize(whole);
    lists_.note_pairs(whole, undef.kind);
    writer_.perform(ir::Routine::Merge, {found.array.value, pairs.value});
  });
}

}  // namespace percuda::typing
