#include "src/ir/make.hpp"

#include <utility>

#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

Type result_type(Op op, const std::vector<ExprPtr>& operands) {
  if (info(op).is_test) return Primitive::Bool;
  switch (op) {
    case Op::Ratio: return Primitive::F64;
    case Op::Select: return operands[1]->type;
    case Op::Load: return loaded_type(operands[0]->array_type().storage);
    case Op::Row: {
      ArrayType row = operands[0]->array_type();
      --row.rank;
      return row;
    }
    default: return operands[0]->type;
  }
}

// Null if nothing folds.
ExprPtr fold_logic(Op op, const std::vector<ExprPtr>& operands) {
  const std::optional<bool> first = constant_truth(*operands.front());
  const std::optional<bool> last = constant_truth(*operands.back());
  if (op == Op::Not && first) return boolean(!*first);
  if (op == Op::Not && operands[0]->is(Op::Not)) return operands[0]->operands[0];
  if (op == Op::Select && first) return operands[*first ? 1 : 2];
  if (op == Op::Select && last == false) return apply(Op::And, {operands[0], operands[1]});
  if (op == Op::Select && constant_truth(*operands[1]) == true) {
    return apply(Op::Or, {operands[0], operands[2]});
  }
  if (op != Op::And && op != Op::Or) return nullptr;
  const bool decisive = op == Op::Or;
  if (first) return operands[*first == decisive ? 0 : 1];
  if (last) return operands[*last == decisive ? 1 : 0];
  return nullptr;
}

}  // namespace

ExprPtr make(Span span, Type type, decltype(Expr::node) node, std::vector<ExprPtr> operands) {
  const Range range = range_of(type);
  return std::make_shared<const Expr>(Expr{span, std::move(type), node, std::move(operands), range});
}

ExprPtr constant(Primitive type, Number value) {
  if (!is_fraction(type)) {
    return std::make_shared<const Expr>(Expr{{}, type, Constant{value}, {}, Range::just(value.as_integer())});
  }
  const double rounded = type == Primitive::F32 ? static_cast<float>(value.as_double()) : value.as_double();
  return make({}, type, Constant{Number::fraction(rounded)});
}

ExprPtr read(const Kernel& kernel, VariableId variable) {
  return make({}, kernel[variable].type, Read{variable});
}

ExprPtr whole_array(const Kernel& kernel, ArrayId array) {
  return make({}, ArrayType{kernel[array].storage, kernel[array].rank, {array}}, WholeArray{array});
}

ExprPtr extent(const Kernel& kernel, const ExprPtr& array, int axis) {
  if (array->is(Op::Row)) return extent(kernel, array->operands[0], axis + 1);
  const ArrayType& type = array->array_type();
  if (type.origins.size() > 1) {
    return with_range(make({}, index_type(kernel), Extent{axis}, {array}), kernel.extents);
  }

  const Array& origin = kernel[type.origins[0]];
  axis += origin.rank - type.rank;
  if (!origin.comes_with_call()) return integer(index_type(kernel), origin.shape[axis]);
  return with_range(make({}, index_type(kernel), Extent{axis}, {whole_array(kernel, type.origins[0])}),
                    kernel.extents);
}

ExprPtr apply(Op op, std::vector<ExprPtr> operands, Span span) {
  if (ExprPtr folded = fold_logic(op, operands)) return folded;
  Type type = result_type(op, operands);
  return make(span, std::move(type), op, std::move(operands));
}

ExprPtr call(Intrinsic intrinsic, std::vector<ExprPtr> operands) {
  const IntrinsicInfo& row = info(intrinsic);
  const ExprPtr made =
      make({}, std::visit([](auto type) { return Type{type}; }, row.result), intrinsic, std::move(operands));
  return row.range.empty() ? made : with_range(made, row.range);
}

ExprPtr select(const Type& type, const ExprPtr& condition, const ExprPtr& if_true, const ExprPtr& if_false) {
  std::vector<ExprPtr> operands{condition, if_true, if_false};
  if (ExprPtr folded = fold_logic(Op::Select, operands)) return folded;
  return make({}, type, Op::Select, std::move(operands));
}

ExprPtr convert(Primitive type, const ExprPtr& value) {
  if (value->type == Type{type}) return value;
  const Range target = range_of(type);
  const bool keeps_value = is_discrete(value->type) && value->range.within(target);
  if (const auto* known = value->as<Constant>(); known && (keeps_value || is_fraction(type))) {
    return constant(type, known->value);
  }
  // An exact step adds nothing, unless it turned an integer into a fraction that is now turned back.
  if (is_exact_conversion(*value) && (is_fraction(type) || !is_fraction(value->type))) {
    return convert(type,
                   is_discrete(value->type)
                       ? with_range(value->operands[0], overlap(value->range, value->operands[0]->range))
                       : value->operands[0]);
  }
  return std::make_shared<const Expr>(
      Expr{value->span, type, Op::Convert, {value}, keeps_value ? value->range : target});
}

ExprPtr with_operands(const ExprPtr& expr, std::vector<ExprPtr> operands) {
  if (operands == expr->operands) return expr;
  if (const auto* op = expr->as<Op>()) {
    if (ExprPtr folded = fold_logic(*op, operands)) return folded;
  }
  return std::make_shared<const Expr>(
      Expr{expr->span, expr->type, expr->node, std::move(operands), expr->range});
}

ExprPtr with_range(const ExprPtr& expr, Range range) {
  if (range == expr->range) return expr;
  return std::make_shared<const Expr>(Expr{expr->span, expr->type, expr->node, expr->operands, range});
}

std::optional<bool> constant_truth(const Expr& expr) {
  const auto* known = expr.as<Constant>();
  if (!known || expr.type != Type{Primitive::Bool}) return std::nullopt;
  return known->value.is_true();
}

bool is_exact_conversion(const Expr& expr) {
  if (!expr.is(Op::Convert)) return false;
  const Expr& from = *expr.operands[0];
  if (is_fraction(from.type)) return expr.primitive() == Primitive::F64;
  return from.range.within(is_fraction(expr.type) ? exact_integers(expr.primitive()) : range_of(expr.type));
}

const ExprPtr& without_exact_conversions(const ExprPtr& expr) {
  return is_exact_conversion(*expr) ? without_exact_conversions(expr->operands[0]) : expr;
}

VariableId add_variable(Kernel& kernel, std::string name, Type type) {
  kernel.variables.push_back({std::move(name), std::move(type)});
  return static_cast<VariableId>(kernel.variables.size() - 1);
}

std::uint32_t first_free_label(const Block& block) {
  std::uint32_t free = 0;
  for_each_stmt(block, [&](const Stmt& stmt) {
    if (const auto* region = stmt.as<Region>())
      free = std::max(free, static_cast<std::uint32_t>(region->label) + 1);
  });
  return free;
}

}  // namespace percuda::ir
