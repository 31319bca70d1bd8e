#include "src/passes/hoist_checks.hpp"

#include <algorithm>

#include "src/analysis/flow_pass.hpp"

namespace percuda::ir {
namespace {

struct Bounds {
  Bound least;
  Bound greatest;
  bool operator==(const Bounds&) const = default;
};

Bound fixed(Int128 value) { return {0, value}; }

class CheckHoister final : public FlowPass<Bounds> {
 public:
  using FlowPass::run;
  explicit CheckHoister(const Kernel& kernel) : FlowPass(kernel) {}

  // Keeps the margins that the final tree uses, and numbers them afresh.
  Preconditions finish(Block& body) const {
    std::vector<Bound> used;
    rewrite_bottom_up(body, [&](const ExprPtr& expr) {
      const auto* assumed = expr->as<Assumed>();
      if (!assumed) return expr;
      const Bound margin = margins_[assumed->precondition];
      const std::size_t position = std::find(used.begin(), used.end(), margin) - used.begin();
      if (position == used.size()) used.push_back(margin);
      return make({}, Primitive::Bool, Assumed{position});
    });
    BoundTable table = table_.keeping(used);
    return {std::move(table), std::move(used)};
  }

 private:
  Bounds of_symbol(Symbol symbol, Range range) {
    const Bound bound = table_.symbol(symbol, range);
    return {bound, bound};
  }

  Bounds of_input(const Input& input) override {
    return of_symbol({std::nullopt, static_cast<std::size_t>(&input - kernel().inputs.data())}, input.range);
  }

  ExprPtr is_not_negative(Bound margin) {
    const Range range = table_.range(margin);
    if (range.least >= 0 || range.greatest < 0) return boolean(range.least >= 0);
    margins_.push_back(margin);
    return make({}, Primitive::Bool, Assumed{margins_.size() - 1});
  }

  ExprPtr hoisted(const ExprPtr& expr, const std::vector<Fact>& facts) {
    // A test of a flag that comes with the call, such as whether a list has holes.
    const bool is_of_flag =
        expr->is(Op::Equal) && expr->operands[0]->as<Read>() && expr->operands[0]->range == Range{0, 1};
    if (is_of_flag && expr->operands[1]->range == Range::just(0))
      return apply(Op::Or, {is_not_negative(table_.subtract(fixed(0), facts[0].value().greatest)), expr});
    if (!expr->is(Op::InBounds) && !expr->is(Op::FromEnd)) return expr;
    const Bounds& index = facts[0].value();
    if (expr->is(Op::FromEnd)) {
      return select(expr->type, is_not_negative(index.least), expr->operands[0], expr);
    }
    const Bound length = facts[1].value().least;
    // Such as a list's: the test could pass only if the access were never reached.
    if (length == fixed(0)) return expr;
    const Bound room_above = table_.subtract(length + -1, index.greatest);
    const Bound room_below =
        table_.range(index.least).least >= 0 ? room_above : table_.add(index.least, length);
    return apply(Op::Or, {is_not_negative(table_.min(room_above, room_below)), expr});
  }

  Bounds product(const Bounds& left, const Bounds& right) {
    const Bound low = table_.multiply(left.least, right.least);
    const Bound high = table_.multiply(left.greatest, right.greatest);
    if (table_.range(left.least).least >= 0 && table_.range(right.least).least >= 0) return {low, high};
    const Bound across = table_.multiply(left.least, right.greatest);
    const Bound back = table_.multiply(left.greatest, right.least);
    return {table_.min(table_.min(low, high), table_.min(across, back)),
            table_.max(table_.max(low, high), table_.max(across, back))};
  }

  Fact bounds_of(const Expr& expr, Op op, const Bounds& left, const Bounds& right) {
    const Range divisor = expr.operands.back()->range;
    switch (op) {
      case Op::Add:
        return Bounds{table_.add(left.least, right.least), table_.add(left.greatest, right.greatest)};
      case Op::Subtract:
        return Bounds{table_.subtract(left.least, right.greatest),
                      table_.subtract(left.greatest, right.least)};
      case Op::Multiply: return product(left, right);
      case Op::Quotient:
        if (!divisor.is_single() || divisor.least <= 0) return std::nullopt;
        return Bounds{table_.divide(left.least, divisor.least), table_.divide(left.greatest, divisor.least)};
      case Op::Remainder:
        if (expr.range.least < 0 || divisor.least < 0) return std::nullopt;
        return Bounds{fixed(0), right.greatest + -1};
      case Op::Modulo:
        return Bounds{table_.min(fixed(0), right.least + 1), table_.max(fixed(0), right.greatest + -1)};
      case Op::Convert: return is_exact_conversion(expr) ? Fact{left} : std::nullopt;
      default: return std::nullopt;
    }
  }

  Fact bounds_of(const Expr& expr, const std::vector<Fact>& facts) {
    if (expr.as<Read>()) return facts[0];
    if (expr.is(Op::Select)) return join(facts[1].value(), facts[2].value());
    if (const auto* op = expr.as<Op>(); op && facts.front() && facts.back()) {
      return bounds_of(expr, *op, *facts.front(), *facts.back());
    }
    const auto* extent = expr.as<Extent>();
    const auto* whole = extent ? expr.operands[0]->as<WholeArray>() : nullptr;
    if (whole) return of_symbol({whole->array, static_cast<std::size_t>(extent->axis)}, kernel().extents);
    return std::nullopt;
  }

  Known transfer(const ExprPtr& expr, const std::vector<Fact>& facts) override {
    if (!is_discrete(expr->type)) return {expr};
    const Bounds by_range{fixed(expr->range.least), fixed(expr->range.greatest)};
    Bounds bounds = bounds_of(*expr, facts).value_or(by_range);
    if (bounds.least.is_constant()) bounds.least = table_.max(bounds.least, by_range.least);
    if (bounds.greatest.is_constant()) bounds.greatest = table_.min(bounds.greatest, by_range.greatest);
    return {hoisted(expr, facts), bounds};
  }

  Bounds join(const Bounds& one, const Bounds& other) override {
    return {table_.min(one.least, other.least), table_.max(one.greatest, other.greatest)};
  }

  Bounds widen(const Bounds& old, const Bounds& next) override {
    return {table_.is_surely_at_most(old.least, next.least) ? old.least : fixed(least_integer),
            table_.is_surely_at_most(next.greatest, old.greatest) ? old.greatest : fixed(greatest_integer)};
  }

  Bounds plus(const Bounds& value, Int128 amount) override {
    return {value.least + amount, value.greatest + amount};
  }
  Bounds between(const Bounds& least, const Bounds& greatest) override {
    return {least.least, greatest.greatest};
  }
  Bounds exactly(Int128 value) override { return {fixed(value), fixed(value)}; }

  Fact at_most(const Bounds& value, const Bounds& limit) override {
    return Bounds{value.least, table_.min(value.greatest, limit.greatest)};
  }
  Fact at_least(const Bounds& value, const Bounds& limit) override {
    return Bounds{table_.max(value.least, limit.least), value.greatest};
  }

  // A test against the last index, as at the edge of a stencil, moves the bound if they turn out equal.
  Fact other_than(const Bounds& value, const Bounds& excluded) override {
    if (excluded.least != excluded.greatest || value.least == value.greatest) return value;
    const auto step = [&](Bound end) {
      const Bound meets = table_.equal(end, excluded.least);
      return end.is_constant() == excluded.least.is_constant() ? meets : fixed(0);
    };
    return Bounds{table_.add(value.least, step(value.least)),
                  table_.subtract(value.greatest, step(value.greatest))};
  }

  BoundTable table_;
  std::vector<Bound> margins_;
};

}  // namespace

void Preconditions::test(const CallShape& call, std::vector<bool>& holds,
                         std::vector<Int128>& scratch) const {
  const auto value_of = [&](Symbol symbol) -> Int128 {
    return symbol.array ? call.shapes[index_of(*symbol.array)][symbol.position]
                        : call.inputs[symbol.position].value().as_integer();
  };
  table.evaluate(value_of, scratch);
  holds.resize(margins.size());
  for (std::size_t at = 0; at < margins.size(); ++at) {
    holds[at] = scratch[margins[at].term] + margins[at].offset >= 0;
  }
}

Preconditions hoist_checks(Kernel& kernel) {
  CheckHoister hoister(kernel);
  kernel.body = hoister.run();
  return hoister.finish(kernel.body);
}

void resolve_assumptions(Kernel& kernel, const std::vector<bool>& holds) {
  rewrite_bottom_up(kernel.body, [&](const ExprPtr& expr) {
    const auto* assumed = expr->as<Assumed>();
    return assumed ? boolean(holds[assumed->precondition]) : expr;
  });
}

}  // namespace percuda::ir
