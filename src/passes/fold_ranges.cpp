#include "src/passes/fold_ranges.hpp"

#include <array>
#include <cmath>

#include "src/analysis/flow_pass.hpp"
#include "src/analysis/interval_arithmetic.hpp"

namespace percuda::ir {
namespace {

// A bound that moves in a loop jumps to the next of these: the ends of the types, and of small values.
constexpr std::array<Int128, 8> ceilings{
    -1, 1, Int128{1} << 30, INT32_MAX, UINT32_MAX, exact_double_limit, INT64_MAX, greatest_integer};
constexpr std::array<Int128, 6> floors{
    0, -1, -(Int128{1} << 30), INT32_MIN, -exact_double_limit, least_integer};

// The integer that a fraction is sure to be, or null.
ExprPtr as_exact_integer(const ExprPtr& fraction) {
  if (const auto* known = fraction->as<Constant>()) {
    const double value = known->value.as_double();
    return value == std::trunc(value) && std::fabs(value) <= 0x1p53
               ? integer(Primitive::I64, static_cast<Int128>(value))
               : nullptr;
  }
  const ExprPtr& source = without_exact_conversions(fraction);
  return is_discrete(source->type) ? convert(Primitive::I64, source) : nullptr;
}

// Each of these gives a plainer operation that comes to the same for these operands, or null.

ExprPtr plainer_ring(const Expr& expr, Op op, Range left, Range right) {
  const std::vector<ExprPtr>& operands = expr.operands;
  const auto unless_it_wraps = [&](Op exact) {
    return exact_range(op, left, right).within(range_of(expr.type)) ? apply(exact, operands) : nullptr;
  };
  switch (op) {
    case Op::WrapAdd: return unless_it_wraps(Op::Add);
    case Op::WrapSubtract: return unless_it_wraps(Op::Subtract);
    case Op::WrapMultiply: return unless_it_wraps(Op::Multiply);
    default: break;
  }
  if (right == Range::just(op == Op::Multiply ? 1 : 0)) return operands[0];
  return op == Op::Add && left == Range::just(0) ? operands[1] : nullptr;
}

ExprPtr plainer_division(const std::vector<ExprPtr>& operands, Op op, Range left, Range right) {
  const Range exact = exact_integers(Primitive::F64);
  if (op == Op::Modulo) return left.least >= 0 && right.least >= 0 ? apply(Op::Remainder, operands) : nullptr;
  if (!left.within(exact)) return nullptr;
  if (op == Op::WholeRatio) return right.within(exact) ? apply(Op::Quotient, operands) : nullptr;
  return apply(Op::Divide, {convert(Primitive::F64, operands[0]), convert(Primitive::F64, operands[1])});
}

ExprPtr plainer_comparison(const std::vector<ExprPtr>& operands, Op op) {
  if (!is_fraction(operands[0]->type)) return nullptr;
  const std::vector<ExprPtr> integers{as_exact_integer(operands[0]), as_exact_integer(operands[1])};
  return integers[0] && integers[1] ? apply(op, integers) : nullptr;
}

ExprPtr plainer(const Expr& expr, Op op) {
  const std::vector<ExprPtr>& operands = expr.operands;
  const Range left = operands.front()->range;
  const Range right = operands.back()->range;
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::WrapAdd:
    case Op::WrapSubtract:
    case Op::WrapMultiply: return plainer_ring(expr, op, left, right);
    case Op::Modulo:
    case Op::WholeRatio:
    case Op::Ratio: return plainer_division(operands, op, left, right);
    case Op::Less:
    case Op::LessEqual: return plainer_comparison(operands, op);
    case Op::FromEnd:
      if (left.least >= 0) return operands[0];
      return left.greatest < 0 ? apply(Op::Add, operands) : nullptr;
    default: return nullptr;
  }
}

// Past 2**53 either operand may be taken.
Range range_of_extreme(const Expr& expr) {
  const Range one = expr.operands[0]->range;
  const Range other = expr.operands[1]->range;
  const Range exact = exact_integers(Primitive::F64);
  Range either = hull(one, other);
  for (const Range limit : {one, other}) {
    if (expr.is(Intrinsic::Least) && limit.greatest > exact.least && limit.greatest < exact.greatest) {
      either.greatest = std::min(either.greatest, limit.greatest);
    } else if (expr.is(Intrinsic::Greatest) && limit.least > exact.least && limit.least < exact.greatest) {
      either.least = std::max(either.least, limit.least);
    }
  }
  return either;
}

class RangeFolder final : public FlowPass<Range> {
 public:
  explicit RangeFolder(const Kernel& kernel) : FlowPass(kernel) {
    for (const Array& array : kernel.arrays) {
      Range content;
      // Shared memory that is read before it is written may hold anything, and must not lead past a check.
      if (array.comes_with_call() || array.role == Array::Role::Shared)
        content = {info(array.storage).least, info(array.storage).greatest};
      for (const Number value : array.values) {
        if (info(array.storage).is_integer) content = hull(content, Range::just(value.as_integer()));
      }
      contents_.push_back(content);
    }
  }

  // What a local array holds is found along with the rest, starting from nothing.
  Block fold() {
    while (true) {
      const std::vector<Range> before = contents_;
      Block folded = run();
      if (contents_ == before) return folded;
    }
  }

 private:
  Range of_input(const Input& input) override { return input.range; }

  Range range_from(const Expr& expr, const std::vector<Fact>& facts) const {
    if (expr.as<Read>()) return facts[0].value_or(expr.range);
    if (expr.is(Intrinsic::Least) || expr.is(Intrinsic::Greatest)) return range_of_extreme(expr);
    if (!expr.as<Op>()) return expr.range;
    std::vector<Range> ranges;
    ranges.reserve(expr.operands.size());
    for (const ExprPtr& operand : expr.operands) ranges.push_back(operand->range);
    if (!expr.is(Op::Load)) return result_range(expr, ranges);
    Range content;
    for (const ArrayId origin : expr.operands[0]->array_type().origins) {
      content = hull(content, contents_[index_of(origin)]);
    }
    return content;
  }

  Known transfer(const ExprPtr& expr, const std::vector<Fact>& facts) override {
    if (const auto* op = expr->as<Op>()) {
      if (const ExprPtr plain = plainer(*expr, *op)) {
        return annotate(plain, plain->as<Op>() ? range_from(*plain, {}) : plain->range);
      }
    }
    Known known = annotate(expr, range_from(*expr, facts));
    if (!known.expr->is(Op::Convert)) return known;
    const ExprPtr shorter = convert(expr->primitive(), expr->operands[0]);
    return annotate(shorter, known.expr->range);
  }

  static Known annotate(const ExprPtr& expr, Range range) {
    if (!is_discrete(expr->type)) return {expr};
    // An empty range means that no path evaluates the expression, so any value will do.
    range = overlap(range, expr->range);
    if (range.empty()) range = Range::just(std::clamp<Int128>(0, expr->range.least, expr->range.greatest));
    return {range.is_single() ? integer(expr->primitive(), range.least) : with_range(expr, range), range};
  }

  Range join(const Range& one, const Range& other) override { return hull(one, other); }

  Range widen(const Range& old, const Range& next) override {
    Range wider = old;
    if (next.least < old.least) {
      wider.least =
          *std::find_if(floors.begin(), floors.end(), [&](Int128 floor) { return floor <= next.least; });
    }
    if (next.greatest > old.greatest) {
      wider.greatest = *std::lower_bound(ceilings.begin(), ceilings.end(), next.greatest);
    }
    return wider;
  }

  Range plus(const Range& value, Int128 amount) override {
    return {value.least + amount, value.greatest + amount};
  }
  Range between(const Range& least, const Range& greatest) override {
    return {least.least, greatest.greatest};
  }
  Range exactly(Int128 value) override { return Range::just(value); }

  static Fact unless_empty(Range range) { return range.empty() ? Fact{} : range; }
  Fact at_most(const Range& value, const Range& limit) override {
    return unless_empty(overlap(value, {-saturation, limit.greatest}));
  }
  Fact at_least(const Range& value, const Range& limit) override {
    return unless_empty(overlap(value, {limit.least, saturation}));
  }

  Fact other_than(const Range& value, const Range& excluded) override {
    if (!excluded.is_single()) return value;
    return unless_empty({value.least + (value.least == excluded.least ? 1 : 0),
                         value.greatest - (value.greatest == excluded.least ? 1 : 0)});
  }

  void note_store(const Expr& array, const Fact& value) override {
    for (const ArrayId origin : array.array_type().origins) {
      Range& content = contents_[index_of(origin)];
      if (value && !kernel()[origin].comes_with_call()) {
        content = content.empty() ? *value : widen(content, *value);
      }
    }
  }

  std::vector<Range> contents_;  // By array.
};

}  // namespace

void fold_ranges(Kernel& kernel) { kernel.body = RangeFolder(kernel).fold(); }

}  // namespace percuda::ir
