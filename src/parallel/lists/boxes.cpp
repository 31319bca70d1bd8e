#include "src/parallel/lists/boxes.hpp"

#include "src/parallel/items.hpp"

namespace percuda::parallel {

ExprPtr number_boxed_by(const ir::Expr& boxed) {
  if (boxed.is(Intrinsic::BoxFraction)) return ir::convert(Primitive::F64, boxed.operands[0]);
  if (!boxed.is(Intrinsic::BoxInteger)) return nullptr;
  const ExprPtr& whole = ir::without_exact_conversions(boxed.operands[0]);
  return whole->range.within(ir::range_of(Primitive::I64)) ? ir::convert(Primitive::I64, whole) : nullptr;
}

BoxParts BoxParts::of(const ExprPtr& boxed) {
  const ExprPtr zero = ir::integer(Primitive::F64, 0);
  if (const ExprPtr number = number_boxed_by(*boxed)) {
    if (ir::is_fraction(number->type))
      return {ir::call(Intrinsic::UnboxSigned, {boxed}), tag_word(pc::Tag::Fraction), number};
    const ExprPtr tag = ir::apply(
        Op::Select, {is_less(number, word(0)), tag_word(pc::Tag::Negative), tag_word(pc::Tag::Natural)});
    return {number, tag, ir::convert(Primitive::F64, number)};
  }
  if (boxed->is(Intrinsic::BoxUndef)) return {word(0), tag_word(pc::Tag::Undef), zero};
  if (boxed->is(Intrinsic::BoxMissing)) return {word(0), tag_word(pc::Tag::Missing), zero};
  if (boxed->is(Intrinsic::BoxText))
    return {ir::convert(Primitive::I64, boxed->operands[0]), tag_word(pc::Tag::Text), zero};
  if (boxed->is(Intrinsic::Box) && boxed->operands[1]->range.least >= static_cast<pc::i64>(pc::Tag::Text))
    return {boxed->operands[0], boxed->operands[1], zero};
  return {ir::call(Intrinsic::UnboxSigned, {boxed}), ir::call(Intrinsic::TagOf, {boxed}),
          ir::call(Intrinsic::UnboxFraction, {boxed})};
}

// The test has the form that the matchers of sums know.
BoxParts BoxParts::of_item(const ExprPtr& item) {
  const ExprPtr is_there = ir::is_fraction(item->type)
                               ? negated(is_hole(item))
                               : ir::apply(Op::NotEqual, {item, hole_for(Holds::Integers)});
  return choice(is_there, of(boxed(item)), of(ir::call(Intrinsic::BoxMissing)));
}

BoxParts BoxParts::choice(const ExprPtr& condition, const BoxParts& one, const BoxParts& other) {
  const auto pick = [&](ExprPtr BoxParts::*part) {
    return ir::apply(Op::Select, {condition, one.*part, other.*part});
  };
  return {pick(&BoxParts::bits), pick(&BoxParts::tag), pick(&BoxParts::number)};
}

ExprPtr BoxParts::unboxed_by(Intrinsic intrinsic) const {
  switch (intrinsic) {
    case Intrinsic::TagOf: return tag;
    case Intrinsic::UnboxSigned: return bits;
    case Intrinsic::UnboxFraction: return number;
    case Intrinsic::UnboxText: return ir::convert(Primitive::U64, bits);
    default: return nullptr;
  }
}

}  // namespace percuda::parallel
