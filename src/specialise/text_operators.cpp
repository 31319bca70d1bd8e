#include "src/specialise/text_operators.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/prelude/text.hpp"
#include "src/specialise/boxed_arithmetic.hpp"
#include "src/specialise/typing.hpp"

namespace percuda::specialise {
namespace {

bool may_be_text(const Value& value) { return is_string(value.kind.sort) || value.kind.may_be_text; }

pc::TextEdit edit_for(core::Operator op) {
  switch (op) {
    case core::Operator::BitAnd: return pc::TextEdit::BitAnd;
    case core::Operator::BitOr: return pc::TextEdit::BitOr;
    case core::Operator::BitXor: return pc::TextEdit::BitXor;
    default: return pc::TextEdit::Complement;
  }
}

}  // namespace

TextOperators::TextOperators(Typing& all)
    : writer_(all.writer),
      arithmetic_(all.arithmetic),
      strings_(all.strings),
      values_(all.values),
      coercions_(all.coercions) {}

Value TextOperators::either(const ir::ExprPtr& is_text, Span span, const Arm& on_text,
                            const Arm& on_numbers) {
  if (arithmetic_.widening().spells_numbers()) return values_.choose(is_text, span, on_text, on_numbers);
  writer_.check(ir::apply(ir::Op::Not, {is_text}), span,
                {Code::NotSupported,
                 "not supported: this operator on the text of a string",
                 "add 0 to it first",
                 {},
                 Guess::NeedsNoSpelling});
  return on_numbers();
}

Value TextOperators::held(Value value) {
  if (value.value && value.kind.sort != Sort::Array) value.value = writer_.hold(value.value);
  return value;
}

// Whether it is a string that starts with a letter, or looks like "007".
ir::ExprPtr TextOperators::counts_as_text(const Value& value) {
  const ir::ExprPtr boxed = writer_.hold(strings_.box(value));
  const ir::ExprPtr zero = ir::integer(ir::Primitive::I64, 0);
  const auto of_text = [&] {
    const ir::ExprPtr length = ir::call(ir::Intrinsic::TextLength, {strings_.pool(), boxed});
    const ir::ExprPtr first = ir::call(ir::Intrinsic::TextByte, {strings_.pool(), boxed, zero});
    const ir::ExprPtr has_letter = ir::apply(
        ir::Op::And, {ir::apply(ir::Op::Less, {zero, length}),
                      ir::apply(ir::Op::Or, {is_within(first, {'A', 'Z'}), is_within(first, {'a', 'z'})})});
    return plain(Sort::Bool, ir::apply(ir::Op::Or, {has_letter, strings_.is_padded(boxed)}));
  };
  return values_
      .choose(has_tag(boxed, pc::Tag::Text), {}, of_text,
              [] { return plain(Sort::Bool, ir::boolean(false)); })
      .value;
}

Value TextOperators::increment(const core::Expr& expr, bool may_be_unsigned) {
  Value given = values_.existing(*expr.operands[0], may_be_unsigned);
  const Value one = values_.number(*expr.operands[1]);
  const auto on_number = [&] {
    return arithmetic_.apply(*expr.as<core::Apply>(),
                             {coercions_.numeric(given, expr.operands[0]->span), one}, may_be_unsigned,
                             expr.span);
  };
  if (!may_be_text(given)) return on_number();
  given = held(given);
  const auto on_text = [&] {
    return strings_.build(pc::TextEdit::Successor, strings_.box(given), boxed_number(one), expr.span);
  };
  return either(counts_as_text(given), expr.span, on_text, on_number);
}

// To these operators undef is a string too, and true and false are numbers.
Value TextOperators::bit_operation(const core::Expr& expr, bool may_be_unsigned) {
  const core::Apply apply = *expr.as<core::Apply>();
  std::vector<Value> operands;
  operands.reserve(expr.operands.size());
  for (const core::ExprPtr& operand : expr.operands) {
    operands.push_back(operand->is(core::Operator::OrZero) ? values_.value(*operand->operands[0])
                       : coercions_.coerces_undef()        ? values_.value(*operand, true)
                                                           : values_.existing(*operand, true));
  }
  const auto on_numbers = [&] {
    std::vector<Value> numbers;
    numbers.reserve(operands.size());
    for (std::size_t at = 0; at < operands.size(); ++at)
      numbers.push_back(zero_if_undef(coercions_.numeric(operands[at], expr.operands[at]->span)));
    return arithmetic_.apply(apply, numbers, may_be_unsigned, expr.span);
  };
  if (!std::ranges::all_of(operands, [](const Value& given) { return may_be_text(given) || given.defined; }))
    return on_numbers();

  const ir::ExprPtr left = writer_.hold(strings_.box(operands.front()));
  const ir::ExprPtr right = writer_.hold(strings_.box(operands.back()));
  const auto is_text = [](const ir::ExprPtr& boxed) {
    ir::ExprPtr is_string = has_tag(boxed, pc::Tag::Text);
    for (const pc::u64 word : {pc::false_text, pc::true_text}) {
      const ir::ExprPtr is_other = ir::apply(ir::Op::NotEqual, {ir::call(ir::Intrinsic::UnboxText, {boxed}),
                                                                ir::integer(ir::Primitive::U64, word)});
      is_string = ir::apply(ir::Op::And, {is_string, is_other});
    }
    return ir::apply(ir::Op::Or, {is_string, has_tag(boxed, pc::Tag::Undef)});
  };
  const auto on_text = [&] { return strings_.build(edit_for(apply.op), left, right, expr.span); };
  return either(ir::apply(ir::Op::And, {is_text(left), is_text(right)}), expr.span, on_text, on_numbers);
}

Value TextOperators::start_of_range(const core::Expr& first, const core::Expr& last, Span span) {
  const auto none = [&] { return values_.value({span, core::Constant{}}); };
  Value from;
  Value to;
  ir::Block ends = writer_.capture([&] {
    from = held(values_.value(first));
    to = held(values_.value(last));
  });
  if (!may_be_text(from) || !may_be_text(to)) return none();
  writer_.splice(std::move(ends));
  const ir::ExprPtr is_text =
      ir::apply(ir::Op::And, {has_tag(strings_.box(to), pc::Tag::Text), counts_as_text(from)});
  return either(
      is_text, span, [&] { return strings_.unbox(strings_.box(from), {Sort::Text}); }, none);
}

Value TextOperators::end_of_range(const core::Expr& expr) {
  const core::Apply apply = *expr.as<core::Apply>();
  const auto on_number = [&] {
    return arithmetic_.apply(apply, {values_.number(*expr.operands[0])}, false, expr.span);
  };
  const Value start = start_of_range(*expr.operands[1], *expr.operands[2], expr.span);
  if (start.kind.sort == Sort::Nothing) return on_number();
  const auto on_text = [&] {
    if (!apply.is_last) return arithmetic_.constant(Number::integer(0));
    const Value digits = strings_.build(pc::TextEdit::RangeLength, strings_.box(start),
                                        strings_.box(values_.value(*expr.operands[2])), expr.span);
    const ir::ExprPtr count = ir::call(ir::Intrinsic::NumberIn, {strings_.pool(), strings_.box(digits)});
    return plain(Sort::Int, ir::apply(ir::Op::WrapSubtract, {ir::call(ir::Intrinsic::UnboxSigned, {count}),
                                                             ir::integer(ir::Primitive::I64, 1)}));
  };
  return values_.choose(start.defined ? start.defined : ir::boolean(true), expr.span, on_text, on_number);
}

Value TextOperators::item_of_range(const core::Expr& expr) {
  const Value start = values_.value(*expr.operands[0]);
  Value place = values_.value(*expr.operands[1]);
  if (start.kind.sort == Sort::Nothing) return place;
  const auto on_text = [&] {
    return strings_.build(pc::TextEdit::Successor, strings_.box(start), boxed_number(place), expr.span);
  };
  return values_.choose(start.defined ? start.defined : ir::boolean(true), expr.span, on_text,
                        [&] { return place; });
}

}  // namespace percuda::specialise
