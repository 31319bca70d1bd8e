#include <algorithm>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/control.hpp"
#include "src/parallel/plan_loop.hpp"
#include "src/parallel/planning.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::parallel {
namespace {

// Replaces each parallel loop in serial code with its plan, guards included: every thread runs those.
class StepPlanner {
 public:
  StepPlanner(Draft& draft, const Block& whole, const std::vector<Span>& parallel_loops)
      : draft_(draft), liveness_(whole), parallel_loops_(parallel_loops) {}

  // Nothing if a loop is left that every thread would have to run for nothing but scalars.
  std::optional<Stmt> planned(const Stmt& time_loop) {
    Stmt made = with_nests(time_loop);
    return suits_ ? std::optional(std::move(made)) : std::nullopt;
  }

 private:
  Stmt with_nests(const Stmt& stmt) {
    const int before = nests_;
    Stmt made = ir::with_blocks(stmt, [&](const Block& block) {
      Block code;
      for (const Stmt& inner : block) {
        const bool is_own_loop = stmt.as<ir::Region>() && ir::loop_in(stmt);
        if (is_own_loop || !add_nest(inner, code)) code.push_back(with_nests(inner));
      }
      return code;
    });
    suits_ &= nests_ > before || !(stmt.as<ir::For>() || stmt.as<ir::Loop>());
    return made;
  }

  bool add_nest(const Stmt& stmt, Block& code) {
    const Stmt* loop = ir::loop_in(stmt);
    OrRefusal<LoopPlan> outcome =
        loop && suits_ ? plan_loop(draft_, *loop, {}, liveness_.after(stmt)) : Refusal{};
    auto* plan = std::get_if<LoopPlan>(&outcome);
    suits_ &= plan || !loop || std::ranges::count(parallel_loops_, loop->span) == 0;
    if (!plan) return false;
    suits_ &= plan->is_simple && plan->cells && ir::labels_left_by({&stmt, 1}).empty();
    if (!suits_) return true;
    ++nests_;
    ExprPtr& extent = plan->cells->as<ir::Parallel>()->axes.front().extent;
    const bool is_bare = plan->after.empty() && std::ranges::all_of(plan->before, [](const Stmt& one) {
                           return one.as<ir::Assign>() != nullptr;
                         });
    if (is_bare) extent = larger(extent, word(0));
    plan->before.push_back(std::move(*plan->cells));
    ir::append(plan->before, std::move(plan->after));
    ir::append(code, std::move(plan->counting));
    code.push_back(
        when(is_bare ? ir::boolean(true) : plan->has_iterations, std::move(plan->before), stmt.span));
    return true;
  }

  Draft& draft_;
  const ir::Liveness liveness_;
  const std::vector<Span>& parallel_loops_;
  int nests_ = 0;
  bool suits_ = true;
};

// The host's own name for an array of the draft, or null.
ExprPtr host_value_of(const Draft& draft, const ir::Kernel& host, ArrayId array) {
  return match(
      draft.sources[ir::index_of(array)],
      [&](const TypedArray& typed) { return ir::whole_array(host, typed.host); },
      [&](const TypedOperand& typed) {
        return typed.rank == draft.kernel[array].rank ? draft.operands[typed.operand] : nullptr;
      },
      [&](const PackedList& packed) {
        const ExprPtr& operand = draft.operands[packed.list.operand];
        return packed.list.fields.empty() && operand->type == ir::Type{ir::Handle::List} ? operand : nullptr;
      },
      [](const auto&) { return ExprPtr{}; });
}

// Which of the arrays that a variable may hold it does hold, as a number. Null if the host could not follow.
ExprPtr place_among(const ExprPtr& array, const Draft& draft, const ir::Kernel& host,
                    std::vector<ExprPtr>& choices) {
  const auto address = [](const ExprPtr& one) { return ir::call(Intrinsic::UnboxSigned, {boxed(one)}); };
  ExprPtr place = word(0);
  for (const ArrayId origin : array->array_type().origins) {
    const ExprPtr own = host_value_of(draft, host, origin);
    if (!own || draft.kernel[origin].rank != array->array_type().rank) return nullptr;
    if (!choices.empty())
      place = ir::apply(Op::Select, {is_equal(address(array), address(ir::whole_array(draft.kernel, origin))),
                                     word(choices.size()), place});
    choices.push_back(own);
  }
  return place;
}

}  // namespace

std::optional<Planned> plan_time_loop(const Surroundings& around, const Stmt& loop,
                                      std::vector<VariableId> results,
                                      const std::vector<Span>& parallel_loops) {
  OrRefusal<Draft> drafted = draft_of(around, {loop}, results, Form::TimeLoop);
  auto* draft = std::get_if<Draft>(&drafted);
  if (!draft) return std::nullopt;
  const Block whole = draft->kernel.body;
  const auto place = std::ranges::find_if(whole, ir::loop_in);
  const std::optional<Stmt> steps =
      place == whole.end() ? std::nullopt : StepPlanner(*draft, whole, parallel_loops).planned(*place);
  if (!steps) return std::nullopt;

  Planned planned{.results = std::move(results), .has_inner_loops = true};
  Control control(*draft, loop.span);
  Block kernel;
  for (const Stmt& stmt : std::span(whole.begin(), place)) {
    if (stmt.as<ir::Perform>()) control.emit(stmt);
    if (!stmt.as<ir::Perform>()) kernel.push_back(stmt);
  }
  kernel.push_back(*steps);
  Block passing;
  for (const Stmt& stmt : std::span(place + 1, whole.end())) {
    const ir::Perform* pass = routine_in(stmt, Routine::Pass);
    if (!pass) {
      kernel.push_back(stmt);
      continue;
    }
    ExprPtr value = pass->operands[1];
    if (std::holds_alternative<ir::ArrayType>(value->type)) {
      const VariableId result = planned.results.at(static_cast<std::size_t>(pass->operands[0]->range.least));
      value = place_among(value, *draft, around.host, planned.choices[result]);
      // Empty arrays have no addresses to tell them apart by.
      for (const ArrayId origin : pass->operands[1]->array_type().origins)
        control.require(is_less(word(0), extent_of(draft->kernel, ir::whole_array(draft->kernel, origin),
                                                   draft->kernel[origin].rank - 1)));
    }
    if (!value || !std::holds_alternative<Primitive>(value->type)) return std::nullopt;
    const ExprPtr slot = control.slot("result", value->primitive(), ir::Sharing::Disjoint);
    kernel.push_back(control.store(slot, value));
    passing.push_back({{}, ir::Perform{Routine::Pass, {pass->operands[0], Control::value_in(slot)}}});
  }
  // A private array that is not in a parallel loop has not been given a size.
  const ir::VariableSet assigned = ir::variables_set_in(kernel);
  const auto is_sized = [&](const auto& own) { return assigned.contains(own.second.front()); };
  if (!std::ranges::all_of(draft->capacities, is_sized)) return std::nullopt;

  Block sketch = kernel;
  control.emit({loop.span, ir::Parallel{{}, std::move(kernel)}});
  control.emit(std::move(passing));
  draft->kernel.body = control.take();
  OrRefusal<Planned> outcome = finish_plan(std::move(planned), std::move(*draft), std::move(sketch));
  auto* made = std::get_if<Planned>(&outcome);
  if (!made) return std::nullopt;
  made->offload.kind = Offload::Kind::TimeLoop;
  made->offload.needs_serial_errors = true;
  return std::move(*made);
}

}  // namespace percuda::parallel
