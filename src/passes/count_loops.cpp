#include "src/passes/count_loops.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/interval_arithmetic.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"

namespace percuda::ir {
namespace {

class LoopCounter {
 public:
  LoopCounter(Kernel& kernel, const Block& block, const VariableSet& live)
      : kernel_(kernel), liveness_(block, live) {}

  // Copies, because the liveness is of the statements as they were.
  Block visit(const Block& block, std::optional<LabelId> ending = {}) {
    Block counted;
    for (const Stmt& stmt : block) {
      const auto* region = stmt.as<Region>();
      const Stmt visited = with_blocks(stmt, [&](const Block& inner) {
        return visit(inner, region ? std::optional(region->label) : std::nullopt);
      });
      std::optional<CountedLoop> loop =
          ending && &stmt == &block.back() ? as_counted(kernel_, visited) : std::nullopt;
      if (!loop || loop->exit != ending || !add_for(std::move(*loop), stmt, counted))
        counted.push_back(visited);
    }
    return counted;
  }

 private:
  // The first value that fails the test, or null.
  ExprPtr end_of(const CountedLoop& loop) const {
    const Type& type = kernel_[loop.counter].type;
    const ExprPtr& limit = loop.limit;
    const int beyond = loop.includes_limit ? (loop.ascends ? 1 : -1) : 0;
    const Range ends{limit->range.least + beyond, limit->range.greatest + beyond};
    if (!is_integer(type) || !is_integer(limit->type) || !ends.within(range_of(type))) return nullptr;
    const Primitive primitive = std::get<Primitive>(type);
    const ExprPtr end = convert(primitive, limit);
    return beyond == 0 ? end : with_range(apply(Op::Add, {end, integer(primitive, beyond)}), ends);
  }

  static Range values_at_test(const Stmt& loop, VariableId counter) {
    Range values;
    for_each_block(loop, [&](const Block& body) {
      for_each_node(*std::ranges::find_if(body, [](const Stmt& stmt) { return stmt.as<If>(); }),
                    [&](const ExprPtr& expr) {
                      if (expr->as<Read>() && expr->as<Read>()->variable == counter) values = expr->range;
                    });
    });
    return values;
  }

  bool add_for(CountedLoop loop, const Stmt& stmt, Block& block) {
    const ExprPtr end = end_of(loop);
    if (!end || loop.step->range != Range::just(loop.ascends ? 1 : -1)) return false;
    // A loop that descends counts its iterations, whose number must fit.
    const Range distance = exact_range(Op::Subtract, values_at_test(stmt, loop.counter), end->range);
    if (!loop.ascends && (end->type != Type{Primitive::I64} || !distance.within(range_of(end->type))))
      return false;
    const Span span = stmt.span;
    append(block, std::move(loop.header));
    if (stmt.as<For>()) {
      block.push_back({span, For{loop.counter, loop.first, end, std::move(loop.body)}});
      return true;
    }
    const VariableId counter = add_variable(kernel_, kernel_[loop.counter].name, end->type);
    const ExprPtr is_empty =
        loop.ascends ? apply(Op::Less, {end, loop.first}) : apply(Op::Less, {loop.first, end});
    const bool is_used_later = liveness_.after(stmt).contains(loop.counter);
    const ExprPtr last =
        is_used_later ? hold(apply(Op::Select, {is_empty, loop.first, end}), block, span) : nullptr;
    For counted{counter, loop.first, end};
    ExprPtr value = read(kernel_, counter);
    if (!loop.ascends) {
      const ExprPtr first = hold(loop.first, block, span);
      counted = {counter, integer(Primitive::I64, 0), apply(Op::Subtract, {first, end})};
      value = apply(Op::Subtract, {first, value});
    }
    // A jump out of the loop may lead to a use of the variable.
    counted.body.push_back({span, Assign{loop.counter, value}});
    append(counted.body, std::move(loop.body));
    block.push_back({span, std::move(counted)});
    if (last) block.push_back({span, Assign{loop.counter, last}});
    return true;
  }

  ExprPtr hold(const ExprPtr& value, Block& block, Span span) {
    const VariableId held = add_variable(kernel_, "", value->type);
    block.push_back({span, Assign{held, value}});
    return read(kernel_, held);
  }

  Kernel& kernel_;
  Liveness liveness_;
};

}  // namespace

void count_loops(Kernel& kernel, Block& block, const VariableSet& live) {
  block = LoopCounter(kernel, block, live).visit(block);
}

}  // namespace percuda::ir
