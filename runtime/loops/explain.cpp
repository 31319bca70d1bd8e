#include "runtime/loops/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "runtime/runner/binding.hpp"
#include "src/analysis/races.hpp"
#include "src/loops/offers.hpp"
#include "src/passes/pipeline.hpp"
#include "src/schedule/choose.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::loops {
namespace {

using runtime::Argument;

class CallValues final : public Values {
 public:
  CallValues(const core::Kernel& kernel, std::span<const Argument> arguments) {
    for (std::size_t at = 0; at < std::min(arguments.size(), kernel.parameter_count); ++at) {
      arguments_[kernel.inputs[at].variable] = &arguments[at];
    }
  }

  std::optional<std::int64_t> extent(VariableId array, std::size_t depth) override {
    return arguments_.contains(array) ? extent_of(*arguments_.at(array), depth) : std::nullopt;
  }
  Scalar element(VariableId /*array*/, std::span<const std::int64_t> /*indices*/) override { return {}; }

 private:
  Scalar given(VariableId variable) override {
    const auto* scalar =
        arguments_.contains(variable) ? std::get_if<Scalar>(arguments_.at(variable)) : nullptr;
    return scalar ? *scalar : Scalar{};
  }

  static std::optional<std::int64_t> extent_of(const Argument& argument, std::size_t depth) {
    using Extent = std::optional<std::int64_t>;
    const auto of_array = [&](const runtime::Array& array) {
      return depth < array.rank() ? array.shape()[depth] : Extent{};
    };
    return match(
        argument, [&](const runtime::ArrayPtr& array) { return of_array(*array); },
        [&](const runtime::UntypedArrayPtr& array) { return of_array(*array->values); },
        [&](const runtime::ListPtr& list) -> Extent {
          if (depth == 0) return std::visit([](const auto& items) { return std::ssize(items); }, list->items);
          const auto* rows = std::get_if<std::vector<Argument>>(&list->items);
          return rows && !rows->empty() ? extent_of(rows->front(), depth - 1) : Extent{};
        },
        [](const auto&) { return Extent{}; });
  }

  std::map<VariableId, const Argument*> arguments_;
};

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

std::vector<std::string> typed_names(const Program& program, std::span<const Argument> arguments) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < program.parameters().size(); ++at) {
    const Parameter& parameter = program.parameters()[at];
    const bool is_typed = at < arguments.size() ? std::holds_alternative<runtime::ArrayPtr>(arguments[at])
                                                : parameter.rank_by_use > 0;
    if (is_typed || parameter.declared_type) names.push_back("$" + parameter.name);
  }
  return names;
}

void add_copies(const Offers& offers, const Plan& plan, const std::vector<std::string>& typed,
                std::vector<std::string>& copies) {
  const auto add = [&](std::string line) {
    if (std::ranges::count(copies, line) == 0) copies.push_back(std::move(line));
  };
  const auto name_of = [&](VariableId array) {
    return offers.host[array].name.empty() ? "its list" : offers.host[array].name;
  };
  for (const Touch& touch : plan.footprint.touches) {
    const VariableId array = touch.path.root;
    if (plan.is_own_array(array) || std::ranges::count(plan.scans, array, &Scan::starts) > 0) continue;
    if (std::ranges::count(typed, name_of(array)) > 0) {
      add(name_of(array) +
          " goes to the GPU once, and stays until serial code or the caller needs its elements");
    } else {
      add(fmt::format("line {}: {} goes to the GPU before the loop{}", plan.span.line(), name_of(array),
                      plan.footprint.written.contains(array) ? ", and comes back after it" : ""));
    }
  }
  for (const Sink& sink : plan.sinks) {
    add(fmt::format("line {}: what is added to {} comes back after the loop", plan.span.line(),
                    name_of(sink.list)));
  }
}

// The arguments can only tell against a loop: a call with too few trips to show a dependence does not remove
// it.
void note_failing_tests(const core::Kernel& kernel, std::span<const Argument> arguments,
                        std::vector<LoopReport>& reports) {
  CallValues values(kernel, arguments);
  const Offers for_call = make_offers(kernel, {.known = &values});
  for (std::size_t at = 0; at < reports.size(); ++at) {
    const LoopReport& report = for_call.loops[at];
    if (reports[at].is_parallel && !report.is_parallel)
      reports[at] = {report.sites, false, "with these arguments, " + report.reason};
  }
}

Explanation explain_plain(const Program& program, std::span<const Argument> arguments) {
  Offers offers = make_offers(program.core(), {});
  if (!arguments.empty()) note_failing_tests(program.core(), arguments, offers.loops);
  const bool is_allowed = program.options().settings.parallel.value_or(true);
  const std::vector<std::string> typed = typed_names(program, arguments);
  Explanation explanation;
  for (const LoopReport& report : offers.loops) {
    for (const Span site : report.sites) {
      const Location location = locate(site).value_or(Location{});
      add_once(explanation, is_allowed
                                ? ExplainedLoop{location, report.is_parallel, report.reason, report.details}
                                : ExplainedLoop{location, false, "the kernel has `parallel => 0`"});
    }
    if (is_allowed && report.plan) add_copies(offers, offers.plans[*report.plan], typed, explanation.copies);
  }
  std::ranges::stable_sort(explanation.loops, {}, [](const ExplainedLoop& loop) {
    return std::tie(loop.location.file, loop.location.line, loop.location.column);
  });
  return explanation;
}

Explanation explain_grid(const Program& program, std::span<const Argument> arguments,
                         std::span<const Argument> host_values) {
  const bool is_allowed = program.options().settings.parallel.value_or(true);
  ExplainedLoop grid{
      locate(program.options().span).value_or(Location{}), is_allowed,
      is_allowed ? "the cells of a grid kernel are independent" : "the kernel has `parallel => 0`"};
  if (!arguments.empty()) {
    runtime::Binding binding(program, arguments, host_values);
    const ir::Kernel kernel = binding.specialise();
    const runtime::Call call = binding.call_for(kernel);
    ir::refuse_provable_races(kernel, call.shape);
    const ir::Plan plan = ir::make_plan(kernel);
    std::vector<bool> holds;
    std::vector<Int128> scratch;
    plan.preconditions.test(call.shape, holds, scratch);
    if (is_allowed)
      grid.details.push_back("on a GPU: " +
                             schedule::describe_choice(ir::make_variant(plan, holds), call.shape));
  }
  Explanation explanation{{grid}};
  core::for_each_stmt(program.core().body, [&](const Stmt& stmt) {
    if (!is_loop(stmt)) return;
    for (const Span site : sites_of(stmt))
      add_once(explanation, {locate(site).value_or(Location{}), false, "each cell runs it alone"});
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

Explanation explain(const Program& program, std::span<const Argument> arguments,
                    std::span<const Argument> host_values) {
  if (!program.core().is_plain()) return explain_grid(program, arguments, host_values);
  if (!arguments.empty()) runtime::Binding(program, arguments, host_values).specialise();
  return explain_plain(program, arguments);
}

}  // namespace percuda::loops
