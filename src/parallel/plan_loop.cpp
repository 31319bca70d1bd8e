#include "src/parallel/plan_loop.hpp"

#include <algorithm>
#include <utility>

#include "src/analysis/uses.hpp"
#include "src/parallel/arrays.hpp"
#include "src/parallel/collapse.hpp"
#include "src/parallel/normalise.hpp"
#include "src/parallel/scans.hpp"
#include "src/parallel/search.hpp"
#include "src/parallel/selections.hpp"
#include "src/parallel/sizing.hpp"
#include "src/passes/count_loops.hpp"

namespace percuda::parallel {
namespace {

class LoopPlanner {
 public:
  LoopPlanner(Draft& draft, ir::CountedLoop counted, Span span, Block entry, const ir::VariableSet& live)
      : plan_{.exit = counted.exit},
        loop_(draft, std::move(counted), span, live),
        control_(loop_.control),
        entry_(std::move(entry)) {
    plan_.counting = control_.take();
    plan_.has_iterations = is_less(word(0), loop_.read(loop_.count));
    plan_.is_search = !ir::labels_left_by(loop_.body).empty();
    // A search lowers the count, which then no longer follows from the limits.
    if (!plan_.is_search) ir::append(entry_, plan_.counting);
  }

  OrRefusal<LoopPlan> run() && {
    normalise();
    const Stmt whole = loop_.as_loop();
    OrRefusal<Scalars> scalars = classify_scalars(loop_, ir::find_references(loop_.kernel, whole, entry_));
    if (auto* refusal = std::get_if<Refusal>(&scalars)) return *refusal;
    scalars_ = std::get<Scalars>(std::move(scalars));
    OrRefusal<Arrays> arrays = classify_arrays(loop_, entry_);
    if (auto* refusal = std::get_if<Refusal>(&arrays)) return *refusal;
    arrays_ = std::get<Arrays>(std::move(arrays));
    if (std::optional<Refusal> refusal = plan_launches()) return *refusal;
    plan_results();
    plan_.notes = std::move(loop_.notes);
    return std::move(plan_);
  }

 private:
  void normalise() {
    nest_early_exits(loop_.body);
    ir::VariableSet live = loop_.live;
    live.merge(ir::VariableSet(ir::Liveness(loop_.body).at_start_of(loop_.body)));
    ir::count_loops(loop_.kernel, loop_.body, live);
    nest_early_exits(loop_.body);
    assign_in_branches(loop_.body, live);
    const Stmt whole = loop_.as_loop();
    carry_element_in_variable(loop_, ir::find_references(loop_.kernel, whole, entry_));
    plan_.has_inner_loops = ir::has_loops(loop_.body);
  }

  Unknowns unknowns_at_first(const ir::References& references) {
    Unknowns unknowns{scalars_.extremes, arrays_.scattered, unsized_arrays(loop_, references)};
    for (const Scan& scan : scalars_.scans) unknowns.variables.insert(scan.variable);
    for (const Selection& selection : scalars_.selections)
      unknowns.variables.insert(selection.carried.begin(), selection.carried.end());
    return unknowns;
  }

  std::optional<Refusal> plan_launches() {
    const Stmt whole = loop_.as_loop();
    const ir::References references = ir::find_references(loop_.kernel, whole, entry_);
    Unknowns unknowns = unknowns_at_first(references);
    const bool leaves_last = arrays_.has_scratch || !loop_.draft.scratch_lists.empty();
    const PrivateBuffers large = size_private_arrays(loop_, references);
    const bool is_one_pass = !plan_.is_search && scalars_.scans.empty() && scalars_.selections.empty() &&
                             !leaves_last && large.arrays.empty();
    plan_.is_simple =
        is_one_pass && unknowns.unsized.empty() && arrays_.updated.empty() && arrays_.scattered.empty();

    Nest nest{{{loop_.number, loop_.read(loop_.count)}}, loop_.body};
    if (is_one_pass && !loop_.draft.trial && !scalars_.needs_last_iteration && arrays_.scattered.empty()) {
      nest = collapse(loop_, whole, references, arrays_.independent_levels, scalars_.extremes);
      plan_.collapsed = nest.collapsed;
    }
    plan_.sketch = plan_.counting;
    ir::append(plan_.sketch, control_.code());
    plan_.sketch.push_back({loop_.span, ir::Parallel{nest.axes, loop_.cell({}, &nest.body)}});

    if (loop_.draft.trial) limit_to_trial(*loop_.draft.trial);
    const ExprPtr all = control_.hold(loop_.read(loop_.count));
    // Even iterations that a search does not reach must have their starts.
    for (const auto& [variable, value] : loop_.finals) control_.speculate(value);
    control_.speculate(loop_.counter_after(all));
    if (std::optional<Refusal> refusal = plan_.is_search ? plan_search(loop_, unknowns) : std::nullopt)
      return refusal;
    if (leaves_last) control_.emit(assign(loop_.count, minus(loop_.read(loop_.count), word(1))));
    if (plan_.is_search || leaves_last) {
      control_.require(plan_.has_iterations);
      plan_.done = loop_.read(loop_.count);
      plan_.is_finished = is_equal(plan_.done, all);
    }
    if (is_one_pass && !loop_.draft.trial) find_filled_lists(loop_, whole, references);
    grow_lists(loop_, references, unknowns);
    control_.emit(std::move(arrays_.setup));
    if (std::optional<Refusal> refusal = plan_inspectors(references, unknowns)) return refusal;
    plan_cells(std::move(nest), is_one_pass);
    plan_.before = control_.take();
    place_buffers(large);
    return std::nullopt;
  }

  std::optional<Refusal> plan_inspectors(const ir::References& references, Unknowns& unknowns) {
    const bool is_only_scan =
        scalars_.scans.size() == 1 && scalars_.selections.empty() && unknowns.unsized.empty();
    if (is_only_scan && plan_as_one_scan(loop_, scalars_.scans.front(), entry_)) {
      loop_.notes.emplace_back("the totals go straight from one array into the other, in one pass");
      return std::nullopt;
    }
    if (std::optional<Refusal> refusal = plan_scans(loop_, scalars_.scans, unknowns)) return refusal;
    size_outputs(loop_, references, unknowns);
    for (const Selection& selection : scalars_.selections) {
      if (std::optional<Refusal> refusal = plan_selection(loop_, selection, unknowns)) return refusal;
    }
    plan_.passes =
        (plan_.is_search ? 1 : 0) + 2 * static_cast<int>(scalars_.scans.size() + scalars_.selections.size());
    return std::nullopt;
  }

  // The inspectors have made every check that does not depend on a store.
  void plan_cells(Nest nest, bool is_one_pass) {
    const Block cell = loop_.cell(loop_.closing, is_one_pass ? &nest.body : nullptr);
    const auto is_effect = [&](const Stmt& stmt) {
      if (const ExprPtr array = target_of(stmt))
        return loop_.kernel[array->array_type().origins.front()].comes_with_call();
      const bool is_inspected = plan_.is_search && scalars_.scans.empty() && scalars_.selections.empty();
      return (stmt.as<ir::Check>() && !is_inspected) || stmt.as<ir::Loop>();
    };
    if (find_stmt(cell, is_effect)) plan_.cells = control_.nest(std::move(nest.axes), cell);
    plan_.passes = std::max(plan_.passes + (plan_.cells ? 1 : 0), 1);
  }

  // The cells then run in batches, and so are no single launch.
  void place_buffers(const PrivateBuffers& large) {
    if (large.arrays.empty()) return;
    if (plan_.cells) plan_.before.push_back(*std::exchange(plan_.cells, std::nullopt));
    move_to_buffers(plan_.before, loop_.draft, large);
  }

  void limit_to_trial(ArrayId trial) {
    const ExprPtr limits = ir::whole_array(loop_.kernel, trial);
    control_.emit(Stmt{loop_.span, ir::Store{limits, word(1), loop_.read(loop_.count)}});
    control_.emit(
        assign(loop_.count, smaller(loop_.read(loop_.count), control_.hold(Control::value_in(limits)))));
  }

  // Each final value is computed from those before the loop.
  void plan_results() {
    if (loop_.live.contains(loop_.counter))
      loop_.finals[loop_.counter] = loop_.counter_after(loop_.read(loop_.count));
    for (auto& [variable, value] : loop_.finals) value = control_.hold(value);
    control_.emit(std::move(loop_.after));
    control_.emit(std::move(loop_.last));
    for (const auto& [variable, value] : loop_.finals) control_.emit(assign(variable, value));
    plan_.after = control_.take();
  }

  LoopPlan plan_;
  Iterations loop_;
  Control& control_;
  Block entry_;
  Scalars scalars_;
  Arrays arrays_;
};

}  // namespace

OrRefusal<LoopPlan> plan_loop(Draft& draft, const Stmt& loop, const Block& entry,
                              const ir::VariableSet& live) {
  std::optional<ir::CountedLoop> counted = ir::as_counted(draft.kernel, loop);
  if (!counted) return Refusal{"its iterations cannot be counted before it starts"};
  return LoopPlanner(draft, std::move(*counted), loop.span, entry, live).run();
}

}  // namespace percuda::parallel
