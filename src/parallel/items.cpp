#include "src/parallel/items.hpp"

#include <array>
#include "src/prelude/list.hpp"

namespace percuda::parallel {
namespace {

// One more or less is still an I32.
constexpr ir::Range small_items{-(1 << 30), 1 << 30};

ExprPtr tag_of(const ExprPtr& item) { return ir::call(Intrinsic::TagOf, {item}); }
ExprPtr tag(pc::Tag known) { return word(static_cast<pc::i64>(known)); }

}  // namespace

Holds holds_for(const ir::Type& item) {
  if (item == ir::Type{ir::Handle::List}) return Holds::Lists;
  if (item == ir::Type{ir::Handle::Boxed}) return Holds::Boxed;
  return ir::is_fraction(item) ? Holds::Fractions : Holds::Integers;
}

ExprPtr item_in(const ExprPtr& list, const ExprPtr& index, Holds holds) {
  constexpr std::array loads{Intrinsic::IntegerAt, Intrinsic::FractionAt, Intrinsic::ListAt,
                             Intrinsic::BoxedAt};
  return ir::call(loads.at(ir::index_of(holds)), {list, index});
}

ExprPtr hole_for(Holds holds) {
  if (holds == Holds::Lists) return ir::call(Intrinsic::NoList);
  if (holds == Holds::Integers) return word(pc::integer_hole);
  return ir::call(holds == Holds::Fractions ? Intrinsic::FractionHole : Intrinsic::BoxUndef);
}

ExprPtr is_hole(const ExprPtr& item) {
  if (item->type == ir::Type{ir::Handle::Boxed}) return is_at_most(tag(pc::Tag::Undef), tag_of(item));
  return ir::is_fraction(item->type) ? ir::call(Intrinsic::IsFractionHole, {item})
                                     : is_equal(item, hole_for(Holds::Integers));
}

ExprPtr is_reference(const ExprPtr& item) {
  return both(is_at_most(tag(pc::Tag::List), tag_of(item)), is_less(tag_of(item), tag(pc::Tag::Undef)));
}

ExprPtr tested_for_hole(const ir::Expr& test) {
  if (test.is(Op::Not) && test.operands[0]->is(Intrinsic::IsFractionHole))
    return test.operands[0]->operands[0];
  const bool is_of_integer =
      test.is(Op::NotEqual) && test.operands[1]->range == ir::Range::just(pc::integer_hole);
  return is_of_integer ? test.operands[0] : nullptr;
}

bool has_small_items(const ir::Expr& array) { return array.array_type().storage == Storage::I32; }

ExprPtr load_item(const ExprPtr& array, const ExprPtr& index, Holds holds, ir::Range known) {
  if (has_small_items(*array)) {
    const ExprPtr element = ir::convert(Primitive::I64, ir::apply(Op::Load, {array, index}));
    ExprPtr number =
        ir::convert(Primitive::I64, ir::with_range(ir::apply(Op::Load, {array, index}), small_items));
    if (!known.contains(pc::integer_hole)) return number;
    return ir::apply(Op::Select, {is_equal(element, word(INT32_MIN)), hole_for(holds), number});
  }
  if (holds == Holds::Integers) return ir::with_range(ir::apply(Op::Load, {array, index}), known);
  if (holds != Holds::Boxed) return ir::apply(Op::Load, {array, index});
  const ExprPtr item = ir::apply(Op::Row, {array, index});
  return ir::call(Intrinsic::Box,
                  {ir::apply(Op::Load, {item, word(0)}), ir::apply(Op::Load, {item, word(1)})});
}

Block store_item(const ExprPtr& array, const ExprPtr& index, const ExprPtr& item, Span span) {
  if (has_small_items(*array)) {
    const ExprPtr element = ir::apply(Op::Select, {is_hole(item), word(INT32_MIN), item});
    return {guess_that(ir::apply(Op::Or, {is_within(item, small_items), is_hole(item)}), Guess::IntegerFits,
                       span),
            {span, ir::Store{array, index, ir::convert(Primitive::I32, element)}}};
  }
  if (item->type != ir::Type{ir::Handle::Boxed}) return {{span, ir::Store{array, index, item}}};
  const ExprPtr place = ir::apply(Op::Row, {array, index});
  return {{span, ir::Store{place, word(0), ir::call(Intrinsic::UnboxSigned, {item})}},
          {span, ir::Store{place, word(1), tag_of(item)}}};
}

ExprPtr widened_item(const ExprPtr& item, Holds holds, Block& checks, Span span) {
  const ExprPtr hole = hole_for(holds);
  if (item->type == hole->type) return item;
  if (holds == Holds::Fractions) {
    const ExprPtr is_exact = is_within(item, ir::exact_integers(Primitive::F64));
    checks.push_back(bail_out_unless(ir::apply(Op::Or, {is_hole(item), is_exact}), span));
  }
  return ir::apply(Op::Select, {is_hole(item), hole,
                                holds == Holds::Boxed ? boxed(item) : ir::convert(Primitive::F64, item)});
}

}  // namespace percuda::parallel
