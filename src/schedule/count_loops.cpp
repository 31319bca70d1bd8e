#include "src/schedule/count_loops.hpp"

#include <optional>
#include <span>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

bool reads_just(const ir::ExprPtr& expr, ir::VariableId variable) {
  const auto* named = ir::without_exact_conversions(expr)->as<ir::Read>();
  return named && named->variable == variable;
}

bool adds_one(const ir::Assign& step) {
  const ir::Expr& sum = *ir::without_exact_conversions(step.value);
  return ir::is_integer(sum.type) && sum.is(ir::Op::Add) && reads_just(sum.operands[0], step.variable) &&
         sum.operands[1]->range == ir::Range::just(1);
}

bool may_change(const ir::ExprPtr& root, const ir::VariableSet& assigned) {
  bool changes = false;
  ir::for_each_node(root, [&](const ir::ExprPtr& expr) {
    changes |=
        expr->is(ir::Op::Load) || (expr->as<ir::Read>() && assigned.contains(expr->as<ir::Read>()->variable));
  });
  return changes;
}

class LoopCounter {
 public:
  explicit LoopCounter(ir::Kernel& kernel) : kernel_(kernel), liveness_(kernel.body) {}

  // Copies, because the liveness is of the statements as they were.
  ir::Block visit(const ir::Block& block, std::optional<ir::LabelId> ending = {}) {
    ir::Block counted;
    for (const ir::Stmt& stmt : block) {
      const bool ends_region = ending && &stmt == &block.back();
      std::optional<ir::For> loop =
          ends_region ? as_counted(stmt, *ending, liveness_.after(stmt)) : std::nullopt;
      counted.push_back(loop ? ir::Stmt{stmt.span, std::move(*loop)} : with_blocks_visited(stmt));
    }
    return counted;
  }

 private:
  ir::Stmt with_blocks_visited(const ir::Stmt& stmt) {
    const auto* region = stmt.as<ir::Region>();
    std::vector<ir::Block> blocks;
    ir::for_each_block(stmt, [&](const ir::Block& inner) {
      blocks.push_back(visit(inner, region ? std::optional(region->label) : std::nullopt));
    });
    ir::Stmt copy = stmt;
    std::size_t next = 0;
    ir::for_each_block(copy, [&](ir::Block& inner) { inner = std::move(blocks[next++]); });
    return copy;
  }

  std::optional<ir::For> as_counted(const ir::Stmt& stmt, ir::LabelId exit,
                                    const ir::VariableSet& live_after) {
    const auto* loop = stmt.as<ir::Loop>();
    if (!loop || loop->body.size() < 2 || ir::conditional_exit(loop->body.front()) != exit)
      return std::nullopt;
    const auto* step = loop->body.back().as<ir::Assign>();
    if (!step || live_after.contains(step->variable)) return std::nullopt;
    const ir::ExprPtr stays = ir::apply(ir::Op::Not, {loop->body.front().as<ir::If>()->condition});
    const ir::ExprPtr end = end_of_count(*stays, *step, loop->body);
    if (!end) return std::nullopt;
    const std::span<const ir::Stmt> trip = std::span(loop->body).subspan(1, loop->body.size() - 2);

    ir::For counted{ir::add_variable(kernel_, kernel_[step->variable].name, step->value->type),
                    ir::read(kernel_, step->variable), end};
    // A jump out of the loop may lead to a use of the variable.
    counted.body.push_back({stmt.span, ir::Assign{step->variable, ir::read(kernel_, counted.counter)}});
    for (const ir::Stmt& inner : trip) counted.body.push_back(with_blocks_visited(inner));
    return counted;
  }

  ir::Kernel& kernel_;
  ir::Liveness liveness_;
};

}  // namespace

ir::ExprPtr end_of_count(const ir::Expr& stays, const ir::Assign& step, const ir::Block& trip) {
  const bool is_inclusive = stays.is(ir::Op::LessEqual);
  if ((!stays.is(ir::Op::Less) && !is_inclusive) || !adds_one(step)) return nullptr;
  std::ptrdiff_t steps = 0;
  ir::for_each_stmt(trip, [&](const ir::Stmt& stmt) {
    steps += std::ranges::count(ir::variables_set_by(stmt), step.variable);
  });
  const ir::ExprPtr& limit = stays.operands[1];
  const ir::Range ends{limit->range.least, limit->range.greatest + (is_inclusive ? 1 : 0)};
  if (steps != 1 || !ir::is_integer(limit->type) || !reads_just(stays.operands[0], step.variable) ||
      !ends.within(ir::range_of(step.value->type)) || may_change(limit, ir::variables_set_in(trip))) {
    return nullptr;
  }
  const ir::Primitive type = step.value->primitive();
  const ir::ExprPtr end = ir::convert(type, limit);
  return is_inclusive ? ir::with_range(ir::apply(ir::Op::Add, {end, ir::integer(type, 1)}), ends) : end;
}

void count_loops(ir::Kernel& kernel) { kernel.body = LoopCounter(kernel).visit(kernel.body); }

}  // namespace percuda::schedule
