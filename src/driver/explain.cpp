#include "src/driver/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "src/analysis/races.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/parallel/parallelise.hpp"
#include "src/passes/pipeline.hpp"
#include "src/schedule/choose.hpp"
#include "src/support/function_ref.hpp"
#include "src/support/overloaded.hpp"

namespace percuda {
namespace {

using parallel::Verdict;

// A helper's loop is in the kernel once for each call of it.
void add_once(Explanation& explanation, ExplainedLoop loop) {
  const auto place = [](const ExplainedLoop& one) {
    return std::tie(one.location.file, one.location.line, one.location.column);
  };
  const auto known = std::ranges::find_if(
      explanation.loops, [&](const ExplainedLoop& one) { return place(one) == place(loop); });
  if (known == explanation.loops.end()) {
    explanation.loops.push_back(std::move(loop));
  } else if (loop.parallel && !known->parallel) {
    *known = std::move(loop);
  }
}

// Shows each loop of the text to `visit`, with the span of the statement that it has become part of.
void for_each_loop(const core::Block& body, FunctionRef<void(const core::Stmt&, Location)> visit) {
  core::for_each_stmt(body, [&](const core::Stmt& stmt) {
    const auto* edit = stmt.as<core::Edit>();
    const bool sorts =
        edit && (edit->how == core::Edit::How::SortUp || edit->how == core::Edit::How::SortDown);
    if (!sorts && !stmt.as<core::Loop>() && !stmt.as<core::Count>()) return;
    for (const Span site : stmt.as<core::Count>() ? stmt.as<core::Count>()->sites : std::vector{stmt.span})
      visit(stmt, locate(site).value_or(Location{}));
  });
}

void add_copies(const parallel::Offload& offload, int line, std::vector<std::string>& copies) {
  for (std::size_t at = 0; at < offload.arrays.size(); ++at) {
    const ir::Array& array = offload.arrays[at];
    const std::string name = array.name.size() <= 1 ? "its list" : array.name;
    const std::string copy = match(
        offload.sources[at], [](const parallel::Temporary&) { return std::string(); },
        [&](const parallel::PackedList&) {
          return fmt::format("line {}: {} goes to the GPU before the loop{}", line, name,
                             array.written ? ", and comes back after it" : "");
        },
        [&](const parallel::ImagePlane&) {
          return fmt::format("line {}: the arrays and hashes that it reads go to the GPU before the loop",
                             line);
        },
        [&](const parallel::ListOutput&) {
          return fmt::format("line {}: what is added to {} comes back after the loop", line, name);
        },
        [&](const auto&) {
          return name + " goes to the GPU once, and stays until serial code or the caller needs its elements";
        });
    if (array.role == ir::Array::Role::Argument && !copy.empty() && std::ranges::count(copies, copy) == 0)
      copies.push_back(copy);
  }
}

// The arguments can only tell against a loop: a call with too few iterations to show a dependence does not
// remove it.
void note_failing_guards(ir::Kernel kernel, const ir::CallShape& call, std::vector<Verdict>& verdicts) {
  for (std::size_t at = 0; at < kernel.inputs.size(); ++at) {
    ir::Input& input = kernel.inputs[at];
    if (input.from == ir::Input::From::Argument && ir::is_integer(kernel[input.variable].type))
      input.range = ir::Range::just(call.inputs[at].value().as_integer());
  }
  ir::rewrite_bottom_up(kernel.body, [&](const ir::ExprPtr& node) {
    const auto* whole = node->as<ir::Extent>() ? node->operands[0]->as<ir::WholeArray>() : nullptr;
    return whole ? ir::integer(node->primitive(),
                               call.shapes[ir::index_of(whole->array)][node->as<ir::Extent>()->axis])
                 : node;
  });
  for (const Verdict& for_call :
       parallel::parallelise(std::move(kernel), false, parallel::Nests::Ignored).verdicts) {
    for (Verdict& verdict : verdicts) {
      if (verdict.loop == for_call.loop && verdict.is_parallel && for_call.is_dependence)
        verdict = {verdict.loop, false, "with these arguments, " + for_call.reason};
    }
  }
}

Explanation explain_plain(const Program& program, const ir::Kernel& kernel, const KnownCall* call) {
  parallel::Parallelised plan = parallel::parallelise(kernel, false);
  if (call) note_failing_guards(kernel, call->shape, plan.verdicts);
  const bool is_allowed = program.options().settings.parallel.value_or(true);
  Explanation explanation;
  const auto add = [&](const core::Stmt& loop, const Location& location) {
    if (!is_allowed) return add_once(explanation, {location, false, "the kernel has `parallel => 0`"});
    for (const Verdict& verdict : plan.verdicts) {
      if (verdict.loop == loop.span)
        add_once(explanation, {location, verdict.is_parallel, verdict.reason, verdict.details});
    }
    add_once(explanation, {location, false,
                           call ? "it does nothing with such arguments"
                                : "it does nothing, unless the arguments are of other types"});
  };
  for_each_loop(program.core().body, add);
  for (const core::Sub& sub : program.core().subs) for_each_loop(sub.body, add);
  for (const Verdict& verdict : plan.verdicts) {
    if (is_allowed && verdict.offload)
      add_copies(plan.offloads[*verdict.offload], static_cast<int>(verdict.loop.line()), explanation.copies);
  }
  if (call && is_allowed) explanation.forecast = forecast_plain(kernel, plan, *call);
  std::ranges::stable_sort(explanation.loops, {}, [](const ExplainedLoop& loop) {
    return std::tie(loop.location.file, loop.location.line, loop.location.column);
  });
  return explanation;
}

Explanation explain_grid(const Program& program, const ir::Kernel* kernel, const KnownCall* call) {
  const bool is_allowed = program.options().settings.parallel.value_or(true);
  ExplainedLoop grid{
      locate(program.options().span).value_or(Location{}), is_allowed,
      is_allowed ? "the cells of a grid kernel are independent" : "the kernel has `parallel => 0`"};
  if (call) {
    ir::refuse_provable_races(*kernel, call->shape);
    const ir::Plan plan = ir::make_plan(*kernel);
    std::vector<bool> holds;
    std::vector<Int128> scratch;
    plan.preconditions.test(call->shape, holds, scratch);
    if (is_allowed)
      grid.details.push_back("on a GPU: " +
                             schedule::describe_choice(ir::make_variant(plan, holds), call->shape));
  }
  Explanation explanation{{grid}};
  if (call && is_allowed) explanation.forecast = forecast_grid(*kernel, *call);
  for_each_loop(program.core().body, [&](const core::Stmt&, const Location& location) {
    add_once(explanation, {location, false, "each cell runs it alone"});
  });
  for (const Parameter& parameter : program.parameters()) {
    if (parameter.rank_by_use == 0) continue;
    explanation.copies.push_back(
        fmt::format("${} goes to the GPU unless it is there{}", parameter.name,
                    parameter.written ? ", and comes back when the caller needs its elements" : ""));
  }
  return explanation;
}

}  // namespace

Explanation explain(const Program& program, const ir::Kernel* typed, const KnownCall* call) {
  return program.core().is_plain() ? explain_plain(program, *typed, call)
                                   : explain_grid(program, typed, call);
}

}  // namespace percuda
