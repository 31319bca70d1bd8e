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

namespace {

// Its bits and its tag, if no intrinsic is needed for those.
std::optional<BoxParts> words_of(const ExprPtr& boxed) {
  const std::vector<ExprPtr>& operands = boxed->operands;
  if (boxed->is(Intrinsic::Box)) return BoxParts{operands[0], operands[1]};
  if (boxed->is(Intrinsic::BoxUndef) || boxed->is(Intrinsic::BoxMissing) || boxed->is(Intrinsic::BoxText))
    return BoxParts::of(boxed);
  const std::optional<BoxParts> one = boxed->is(Op::Select) ? words_of(operands[1]) : std::nullopt;
  const std::optional<BoxParts> other = one ? words_of(operands[2]) : std::nullopt;
  if (!one || !other) return std::nullopt;
  return BoxParts{ir::apply(Op::Select, {operands[0], one->bits, other->bits}),
                  ir::apply(Op::Select, {operands[0], one->tag, other->tag})};
}

}  // namespace

void split_boxes(ir::Kernel& kernel) {
  std::map<VariableId, int> assignments = count_assignments(kernel.body);
  std::map<VariableId, ExprPtr> boxes;
  const auto simplified = [&](const ExprPtr& node) {
    if (const std::optional<VariableId> variable = variable_of(*node))
      return boxes.contains(*variable) ? boxes.at(*variable) : node;
    const bool takes_word =
        node->is(Intrinsic::TagOf) || node->is(Intrinsic::UnboxSigned) || node->is(Intrinsic::UnboxText);
    const std::optional<BoxParts> words = takes_word ? words_of(node->operands[0]) : std::nullopt;
    return words ? ir::with_range(words->unboxed_by(*node->as<Intrinsic>()), node->range) : node;
  };
  ir::rewrite_statements(kernel.body, [&](Stmt stmt, Block& out) {
    const auto* const only = stmt.as<ir::Assign>();
    const std::optional<BoxParts> words = only && assignments[only->variable] == 1
                                              ? words_of(ir::rewrite_bottom_up(only->value, simplified))
                                              : std::nullopt;
    if (!words || !std::holds_alternative<ir::Handle>(only->value->type))
      return out.push_back(std::move(stmt));
    const ExprPtr bits = hold(kernel, words->bits, out, stmt.span);
    boxes[only->variable] = BoxParts{bits, hold(kernel, words->tag, out, stmt.span)}.box();
  });
  ir::rewrite_bottom_up(kernel.body, simplified);
}

}  // namespace percuda::parallel
