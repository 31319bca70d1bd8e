#include "src/analysis/counted_loop.hpp"

#include <algorithm>
#include <span>

#include "src/analysis/dependents.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

const ExprPtr& without_conversions(const ExprPtr& expr) {
  return expr->is(Op::Convert) && (is_fraction(expr->type) || !is_fraction(expr->operands[0]->type))
             ? without_conversions(expr->operands[0])
             : expr;
}

bool is_read_of(const ExprPtr& expr, VariableId variable) {
  const auto* named = without_conversions(expr)->as<Read>();
  return named && named->variable == variable;
}

// What the assignment adds to its variable, or null.
ExprPtr step_of(const Assign& assign) {
  const Expr& sum = *assign.value;
  const bool subtracts = sum.is(Op::Subtract) || sum.is(Op::WrapSubtract);
  if (!subtracts && !sum.is(Op::Add) && !sum.is(Op::WrapAdd)) return nullptr;
  if (!sum.operands[0]->as<Read>() || !is_read_of(sum.operands[0], assign.variable)) return nullptr;
  const ExprPtr& amount = without_exact_conversions(sum.operands[1]);
  if (const auto* known = amount->as<Constant>()) {
    const double size = known->value.as_double();
    const bool is_whole = std::abs(size) < 0x1p24 && size == static_cast<std::int64_t>(size);
    return is_whole ? integer(Primitive::I64, static_cast<std::int64_t>(subtracts ? -size : size)) : nullptr;
  }
  if (sum.type != Type{Primitive::I64}) return nullptr;
  return subtracts ? apply(Op::WrapSubtract, {integer(Primitive::I64, 0), sum.operands[1]}) : sum.operands[1];
}

// Finds the test of the counter with which a body starts.
class TestReader {
 public:
  TestReader(const Kernel& kernel, const Block& body, VariableId counter)
      : kernel_(kernel), body_(body), counter_(counter) {}

  std::optional<CountedLoop> read(const ExprPtr& step) const {
    const auto test = std::ranges::find_if_not(
        body_, [](const Stmt& stmt) { return stmt.as<Assign>() || stmt.as<Check>(); });
    if (test == body_.end() || !conditional_exit(*test)) return std::nullopt;
    CountedLoop loop{{body_.begin(), test}, counter_, nullptr, step};
    loop.body.assign(test + 1, body_.end());
    loop.exit = conditional_exit(*test);
    const ExprPtr& leaves = test->as<If>()->condition;
    const bool is_negated = leaves->is(Op::Not);
    const Expr& comparison = is_negated ? *leaves->operands[0] : *leaves;
    if (!comparison.is(Op::Less) && !comparison.is(Op::LessEqual)) return std::nullopt;
    // With a NaN, `last if $i >= $n` is not `while $i < $n`.
    if (!is_negated && is_fraction(comparison.operands[0]->type)) return std::nullopt;
    const bool is_on_left = is_read_of(comparison.operands[0], counter_);
    if (!is_on_left && !is_read_of(comparison.operands[1], counter_)) return std::nullopt;
    loop.limit = comparison.operands[is_on_left ? 1 : 0];
    loop.ascends = is_on_left == is_negated;
    loop.includes_limit = comparison.is(Op::LessEqual) == is_negated;
    if (step->as<Constant>() && (loop.ascends ? step->range.least <= 0 : step->range.least >= 0))
      return std::nullopt;
    return is_invariant(loop) ? std::optional(std::move(loop)) : std::nullopt;
  }

 private:
  bool is_invariant(const CountedLoop& loop) const {
    Dependents::Sources changing{variables_set_in(loop.body)};
    changing.variables.insert(counter_);
    for (const Access& access : accesses_in(loop.body)) {
      if (!access.is_load) changing.arrays.insert(access.origins().begin(), access.origins().end());
    }
    const VariableSet set_by_header = variables_set_in(loop.header);
    const Liveness liveness(loop.header);
    const auto is_carried = [&](VariableId variable) {
      return changing.variables.contains(variable) || liveness.at_start_of(loop.header).contains(variable);
    };
    if (std::ranges::any_of(set_by_header, is_carried)) return false;
    const Dependents varying(kernel_, loop.header, changing);
    return varying.remainder().size() == loop.header.size() && !varying.contains(*loop.limit) &&
           !varying.contains(*loop.step);
  }

  const Kernel& kernel_;
  const Block& body_;
  VariableId counter_;
};

CountedLoop of_for(const Kernel& kernel, const For& loop) {
  const ExprPtr one = integer(Primitive::I64, 1);
  // `for (@v)` tests the length each time if the loop may change it.
  if (loop.end->range == Range::just(INT64_MAX)) {
    std::optional<CountedLoop> tested = TestReader(kernel, loop.body, loop.counter).read(one);
    if (tested && tested->ascends) {
      tested->first = loop.begin;
      return std::move(*tested);
    }
  }
  return {.counter = loop.counter, .first = loop.begin, .step = one, .limit = loop.end, .body = loop.body};
}

std::optional<CountedLoop> of_loop(const Kernel& kernel, const Block& body) {
  // The step comes last, but for assignments and checks that have nothing to do with it.
  for (std::size_t at = body.size(); at-- > 0 && (body[at].as<Assign>() || body[at].as<Check>());) {
    const auto* assign = body[at].as<Assign>();
    const ExprPtr step = assign ? step_of(*assign) : nullptr;
    if (!step) continue;
    Block rest(body.begin(), body.begin() + static_cast<std::ptrdiff_t>(at));
    const Block after(body.begin() + static_cast<std::ptrdiff_t>(at) + 1, body.end());
    if (Liveness(after).at_start_of(after).contains(assign->variable)) continue;
    append(rest, after);
    if (variables_set_in(rest).contains(assign->variable)) continue;
    if (std::optional<CountedLoop> loop = TestReader(kernel, rest, assign->variable).read(step)) {
      loop->first = read(kernel, assign->variable);
      return loop;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<CountedLoop> as_counted(const Kernel& kernel, const Stmt& loop) {
  if (const auto* counted = loop.as<For>()) return of_for(kernel, *counted);
  return loop.as<Loop>() ? of_loop(kernel, loop.as<Loop>()->body) : std::nullopt;
}

const Stmt* loop_in(const Stmt& stmt) {
  if (const auto* region = stmt.as<Region>(); region && region->body.size() == 1)
    return loop_in(region->body.front());
  return stmt.as<For>() || stmt.as<Loop>() ? &stmt : nullptr;
}

}  // namespace percuda::ir
