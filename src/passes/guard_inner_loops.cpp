#include "src/passes/guard_inner_loops.hpp"

#include <algorithm>

#include "src/ir/make.hpp"
#include "src/ir/routines.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/quick_loop.hpp"

namespace percuda::ir {
namespace {

// Beyond these a second copy costs more than it saves.
constexpr int most_statements = 100;
constexpr Int128 fewest_trips = 4;

// Whether the loop has none inside it, and no list gets shorter.
bool suits(const For& loop) {
  int statements = 0;
  bool is_simple = true;
  for_each_stmt(loop.body, [&](const Stmt& stmt) {
    const auto* perform = stmt.as<Perform>();
    const bool may_shorten = perform && !only_fills_lists(perform->routine);
    const bool is_known = stmt.as<Assign>() || stmt.as<Store>() || stmt.as<Check>() || stmt.as<If>() ||
                          stmt.as<Region>() || stmt.as<Leave>() || perform;
    is_simple &= is_known && !may_shorten;
    ++statements;
  });
  // A loop that follows a growing array has no end to test.
  const bool has_end = loop.end->range.least < INT64_MAX;
  return is_simple && has_end && statements <= most_statements &&
         loop.end->range.greatest - loop.begin->range.least >= fewest_trips;
}

class LoopGuarder {
 public:
  explicit LoopGuarder(Kernel& kernel) : kernel_(kernel), labels_(first_free_label(kernel.body)) {}

  void rewrite(Stmt stmt, Block& block) {
    const auto* loop = stmt.as<For>();
    if (!loop || !suits(*loop)) return block.push_back(std::move(stmt));
    const Range counted = hull(loop->begin->range, loop->end->range);
    const VariableId next = temporary();
    const VariableId begin = temporary();
    const ExprPtr first = with_range(read(kernel_, next), counted);
    const LabelId slow{labels_++};
    std::optional<QuickLoop> quick = make_quick_loop(kernel_, *loop, first, slow);
    if (!quick) return block.push_back(std::move(stmt));

    const Span span = stmt.span;
    const LabelId done{labels_++};
    const VariableId stop = temporary();
    const ExprPtr slow_end = with_range(read(kernel_, stop), counted);
    const ExprPtr second = with_range(apply(Op::Add, {first, integer(Primitive::I64, 1)}), counted);
    append(quick->guard,
           {{span, For{loop->counter, first, loop->end, std::move(quick->body)}}, {span, Leave{done}}});
    Block attempt{
        {span, If{apply(Op::LessEqual, {loop->end, first}), {{span, Leave{done}}}}},
        {span, Region{slow, std::move(quick->guard)}},
        {span,
         Assign{stop, with_range(apply(Op::Select, {apply(Op::Equal, {first, with_range(read(kernel_, begin),
                                                                                        loop->begin->range)}),
                                                    second, loop->end}),
                                 counted)}},
        {span, For{loop->counter, first, slow_end, loop->body}},
        {span, Assign{next, slow_end}},
    };
    block.push_back({span, Assign{begin, loop->begin}});
    block.push_back({span, Assign{next, loop->begin}});
    block.push_back({span, Region{done, {{span, Loop{std::move(attempt)}}}}});
  }

 private:
  VariableId temporary() { return add_variable(kernel_, "", Primitive::I64); }

  Kernel& kernel_;
  std::uint32_t labels_;
};

}  // namespace

void guard_inner_loops(Kernel& kernel) {
  if (kernel.lists.empty()) return;
  LoopGuarder guarder(kernel);
  rewrite_statements(kernel.body, [&](Stmt stmt, Block& block) { guarder.rewrite(std::move(stmt), block); });
}

}  // namespace percuda::ir
