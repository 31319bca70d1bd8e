#include "src/parallel/planning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/dependents.hpp"
#include "src/analysis/uses.hpp"
#include "src/parallel/list_uses.hpp"
#include "src/parallel/outline.hpp"
#include "src/parallel/plan_loop.hpp"
#include "src/parallel/shorthand.hpp"

namespace percuda::parallel {
namespace {

// Serial code runs the iteration that leaves the loop, so what that does on its way out is of no concern
// here.
void strip_exits(Block& block, const std::set<ir::LabelId>& exits) {
  for (Stmt& stmt : block) ir::for_each_block(stmt, [&](Block& inner) { strip_exits(inner, exits); });
  const auto* leave = block.empty() ? nullptr : block.back().as<ir::Leave>();
  if (!leave || !exits.contains(leave->label)) return;
  const auto may_stay = [&](const Stmt& stmt) {
    return std::ranges::any_of(ir::labels_left_by({&stmt, 1}),
                               [&](ir::LabelId label) { return !exits.contains(label); });
  };
  block.erase(std::find_if(block.rbegin(), block.rend(), may_stay).base(), block.end() - 1);
}

// The loop, with a test in place of each lengthening of an array to a drawn place. Nothing if it has none.
std::optional<Stmt> without_drawn_growth(const ir::Kernel& host, const Stmt& loop) {
  if (!host.generator) return std::nullopt;
  Block code{loop};
  const ir::Dependents drawn(host, code, {{host.generator->draws}});
  std::vector<Stmt*> growths;
  ir::for_each_stmt(code, [&](Stmt& stmt) {
    if (as_growth(stmt) && drawn.is_read_by(stmt)) growths.push_back(&stmt);
  });
  for (Stmt* growth : growths)
    *growth = bail_out_unless(negated(growth->as<ir::If>()->condition), growth->span);
  return growths.empty() ? std::nullopt : std::optional(code.front());
}

bool writes_typed_array(Draft& draft) {
  return std::ranges::any_of(ir::arrays_written_in(draft.kernel.body), [&](ArrayId array) {
    return draft.source_of<TypedArray>(array) || draft.source_of<TypedOperand>(array);
  });
}

// Nothing if the host does not pass all that the plan needs.
std::optional<std::vector<OperandSource>> sources_of(const std::vector<ExprPtr>& wanted,
                                                     const std::vector<ExprPtr>& passed) {
  const auto place_of = [&](const ExprPtr& operand) {
    return static_cast<std::size_t>(
        std::ranges::find_if(passed, [&](const ExprPtr& one) { return ir::same_form(*one, *operand); }) -
        passed.begin());
  };
  std::vector<OperandSource> sources;
  for (const ExprPtr& operand : wanted) {
    const bool is_length = operand->is(Intrinsic::Length);
    sources.push_back({place_of(is_length ? operand->operands[0] : operand), is_length});
    if (sources.back().place == passed.size()) return std::nullopt;
  }
  return sources;
}

}  // namespace

ir::VariableSet passed_by(const Draft& draft) {
  const auto first = std::ranges::find_if(draft.kernel.body,
                                          [](const Stmt& stmt) { return routine_in(stmt, Routine::Pass); });
  const Block passes(first, draft.kernel.body.end());
  return ir::Liveness(passes).at_start_of(passes);
}

OrRefusal<Planned> finish_plan(Planned planned, Draft draft, Block sketch) {
  planned.operands = draft.operands;
  OrRefusal<Offload> offload = outline(std::move(draft), std::move(sketch), planned.tests);
  if (auto* refusal = std::get_if<Refusal>(&offload)) return *refusal;
  planned.offload = std::get<Offload>(std::move(offload));
  planned.offload.results = planned.results.size() + (planned.may_stop_early ? 2 : 0);
  return planned;
}

OrRefusal<Planned> plan_parallel_loop(const Surroundings& around, const Stmt& loop,
                                      std::vector<VariableId> results) {
  Block statements{loop};
  ir::for_each_block(statements.front(), [&](Block& body) { strip_exits(body, ir::labels_left_by(body)); });
  const ir::VariableSet assigned = ir::variables_set_in(statements);
  std::erase_if(results, [&](VariableId result) { return !assigned.contains(result); });
  for (const VariableId result : results) {
    if (std::holds_alternative<Primitive>(around.host[result].type)) continue;
    const std::string& name = around.host[result].name;
    return Refusal{fmt::format("it leaves a reference or a string in {}",
                               name.empty() ? "a value" : around.host[result].sigil + name)};
  }
  OrRefusal<Draft> drafted = draft_of(around, std::move(statements), results, Form::Loop);
  if (auto* refusal = std::get_if<Refusal>(&drafted)) return *refusal;
  auto& draft = std::get<Draft>(drafted);

  const Block whole = draft.kernel.body;
  const auto place = std::ranges::find_if(whole, ir::loop_in);
  if (place == whole.end()) return Refusal{"it has no effect, or never goes round"};
  const bool is_flat = !draft.image.roots.empty() || !draft.views.empty() || !draft.fixed_capacities.empty();
  Block code(whole.begin(), place);
  OrRefusal<LoopPlan> outcome = plan_loop(draft, *ir::loop_in(*place), code, passed_by(draft));
  if (auto* refusal = std::get_if<Refusal>(&outcome)) {
    // In a shuffle, a store that might lengthen the array makes the number of draws seem to depend on the
    // draws.
    const std::optional<Stmt> fitting =
        refusal->feeds_on_itself ? without_drawn_growth(around.host, loop) : std::nullopt;
    return fitting ? plan_parallel_loop(around, *fitting, std::move(results)) : *refusal;
  }
  auto& plan = std::get<LoopPlan>(outcome);
  if (draft.trial && (plan.done || writes_typed_array(draft)))
    return Refusal{"it adds keys to a hash, and cannot be run again once they are known"};

  Block sketch = code;
  ir::append(sketch, std::move(plan.sketch));
  ir::append(code, std::move(plan.counting));
  code.push_back(bail_out_unless(plan.has_iterations, loop.span));
  ir::append(code, std::move(plan.before));
  if (plan.cells) code.push_back(std::move(*plan.cells));
  ir::append(code, std::move(plan.after));
  code.insert(code.end(), place + 1, whole.end());
  if (plan.done) {
    code.push_back({{}, ir::Perform{Routine::Pass, {word(results.size()), plan.is_finished}}});
    code.push_back({{}, ir::Perform{Routine::Pass, {word(results.size() + 1), plan.done}}});
  }
  draft.kernel.body = std::move(code);

  OrRefusal<Planned> planned = finish_plan({.results = std::move(results),
                                            .may_stop_early = plan.done != nullptr,
                                            .exit = plan.exit,
                                            .is_simple = plan.is_simple && !is_flat,
                                            .has_inner_loops = plan.has_inner_loops,
                                            .notes = std::move(plan.notes),
                                            .collapsed = std::move(plan.collapsed)},
                                           std::move(draft), std::move(sketch));
  if (auto* made = std::get_if<Planned>(&planned)) {
    made->offload.kind = plan.is_search ? Offload::Kind::Search : Offload::Kind::Loop;
    made->offload.passes = plan.passes;
    if (!plan.has_inner_loops) made->offload.flat_operations = ir::count_nodes(made->offload.sketch.body);
    // A list that must grow would only show that after the fused kernel was compiled.
    made->can_fuse = made->is_simple && std::ranges::none_of(made->offload.sources, [](const Source& source) {
                       return std::holds_alternative<PackedList>(source);
                     });
  }
  return planned;
}

void allow_replanning(Planned& planned, std::shared_ptr<const HostFacts> host,
                      std::vector<ir::Assign> definitions, Stmt loop) {
  planned.offload.replan =
      [host = std::move(host), definitions = std::move(definitions), loop = std::move(loop),
       passed = planned.operands, results = planned.results,
       passes_back = planned.offload.results](const Assumptions& assumed) -> std::optional<Offload> {
    OrRefusal<Planned> outcome =
        plan_parallel_loop({host->kernel, host->ranges, definitions, assumed}, loop, results);
    auto* const again = std::get_if<Planned>(&outcome);
    auto sources =
        again && again->offload.results == passes_back ? sources_of(again->operands, passed) : std::nullopt;
    if (!sources) return std::nullopt;
    again->offload.operand_sources = std::move(*sources);
    return std::move(again->offload);
  };
}

}  // namespace percuda::parallel
