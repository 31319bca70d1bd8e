#include "src/specialise/boxed_arithmetic.hpp"

#include "src/ir/make.hpp"
#include "src/specialise/strings.hpp"

namespace percuda::specialise {

using core::Operator;
using ir::ExprPtr;
using ir::Intrinsic;
using ir::Op;
using ir::Primitive;

ExprPtr boxed_number(const Value& number) {
  const Sort sort = number.kind.sort;
  if (sort == Sort::Number) return number.value;
  if (sort == Sort::Nothing) return ir::call(Intrinsic::BoxInteger, {ir::integer(Primitive::I128, 0)});
  if (is_integral(sort)) return ir::call(Intrinsic::BoxInteger, {ir::convert(Primitive::I128, number.value)});
  const ExprPtr boxed = ir::call(Intrinsic::BoxFraction, {ir::convert(Primitive::F64, number.value)});
  return sort == Sort::Whole ? ir::call(Intrinsic::BoxedTruncate, {boxed}) : boxed;
}

Value BoxedArithmetic::compute(Intrinsic operation, std::vector<ExprPtr> operands) {
  return plain(Sort::Number, writer_.copy(ir::call(operation, std::move(operands))));
}

void BoxedArithmetic::require_nonzero(const ExprPtr& divisor, std::string_view message, Span span) {
  writer_.check(ir::apply(Op::NotEqual, {divisor, ir::integer(Primitive::F64, 0)}), span,
                {Code::Arithmetic, message});
}

Value BoxedArithmetic::apply(core::Apply apply, const Value& left, const Value& right, Span span) {
  const ExprPtr one = writer_.hold(boxed_number(left));
  const ExprPtr other = &left == &right ? one : writer_.hold(boxed_number(right));
  const auto size = [](const ExprPtr& boxed) { return ir::call(Intrinsic::UnboxFraction, {boxed}); };
  switch (apply.op) {
    case Operator::Add:
      return compute(apply.is_fold ? Intrinsic::BoxedSum : Intrinsic::BoxedAdd, {one, other});
    case Operator::Subtract: return compute(Intrinsic::BoxedSubtract, {one, other});
    case Operator::Multiply:
      return compute(apply.is_fold ? Intrinsic::BoxedProduct : Intrinsic::BoxedMultiply, {one, other});
    case Operator::Divide:
      require_nonzero(size(other), "Illegal division by zero", span);
      return compute(Intrinsic::BoxedDivide, {one, other});
    case Operator::Modulo:
      require_nonzero(ir::call(Intrinsic::ModulusSize, {one, other}), "Illegal modulus zero", span);
      return compute(Intrinsic::BoxedModulo, {one, other});
    case Operator::Power: return compute(Intrinsic::BoxedPower, {one, other});
    case Operator::Negate: return compute(Intrinsic::BoxedNegate, {one});
    case Operator::Abs: return compute(Intrinsic::BoxedAbsolute, {one});
    case Operator::Int: return compute(Intrinsic::BoxedTruncate, {one});
    case Operator::Signed: {
      const ExprPtr is_unsigned = ir::apply(
          Op::And,
          {has_tag(one, pc::Tag::Natural),
           ir::apply(Op::Less, {ir::call(Intrinsic::UnboxSigned, {one}), ir::integer(Primitive::I64, 0)})});
      const ExprPtr is_first = ir::apply(Op::NotEqual, {size(other), ir::integer(Primitive::F64, 0)});
      return plain(Sort::Number, ir::apply(Op::Select, {ir::apply(Op::And, {is_first, is_unsigned}),
                                                        ir::call(Intrinsic::BoxFraction, {size(one)}), one}));
    }
    case Operator::Min:
    case Operator::Max: {
      const ExprPtr falls = ir::apply(Op::Less, {size(other), size(one)});
      const bool is_least = apply.op == Operator::Min;
      return plain(Sort::Number,
                   ir::apply(Op::Select, {falls, is_least ? other : one, is_least ? one : other}));
    }
    default: return compare(apply.op, one, other);
  }
}

Value BoxedArithmetic::compare(Operator op, const ExprPtr& left, const ExprPtr& right) {
  const bool is_reversed = op == Operator::Greater || op == Operator::GreaterEqual;
  const ExprPtr order =
      ir::call(Intrinsic::BoxedOrder, {is_reversed ? right : left, is_reversed ? left : right});
  const ExprPtr zero = ir::integer(Primitive::I64, 0);
  switch (op) {
    case Operator::Less:
    case Operator::Greater: return plain(Sort::Bool, ir::apply(Op::Less, {order, zero}));
    case Operator::LessEqual:
    case Operator::GreaterEqual: return plain(Sort::Bool, ir::apply(Op::LessEqual, {order, zero}));
    case Operator::Equal: return plain(Sort::Bool, ir::apply(Op::Equal, {order, zero}));
    case Operator::NotEqual: return plain(Sort::Bool, ir::apply(Op::NotEqual, {order, zero}));
    default: break;
  }
  const ExprPtr held = writer_.copy(order);
  const ExprPtr has_order = ir::apply(Op::Less, {held, ir::integer(Primitive::I64, 2)});
  return {{Sort::Int, true}, ir::apply(Op::Select, {has_order, held, zero}), has_order};
}

}  // namespace percuda::specialise
