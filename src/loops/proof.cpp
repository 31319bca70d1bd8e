#include "src/loops/proof.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "src/loops/bare_scan.hpp"
#include "src/loops/draft.hpp"
#include "src/support/text.hpp"

namespace percuda::loops {
namespace {

// The analyses compare statements in pairs.
constexpr int most_statements_in_trip = 1500;

std::string_view verb_for(const Touch& touch) {
  return touch.mode == Touch::Mode::Read ? "reads" : touch.mode == Touch::Mode::Write ? "writes" : "updates";
}

std::string describe(const Conflict& conflict, const Names& names) {
  const std::string otherwise = "an element of " + names.of(conflict.write->path.root);
  const std::string written = quoted(conflict.write->span, otherwise);
  const std::string_view may = conflict.is_regular ? "is" : "may be";
  if (conflict.write == conflict.other) {
    return fmt::format("{}, which it {}, {} the same element in different trips", written,
                       verb_for(*conflict.write), may);
  }
  return fmt::format("{}, which one trip {}, {} {}, which another {}", written, verb_for(*conflict.write),
                     may, quoted(conflict.other->span, otherwise), verb_for(*conflict.other));
}

// Where an inner loop goes evenly over the elements, as in summing columns, that is the one to run in
// parallel.
bool may_share(const Footprint& footprint, const Conflict& conflict) {
  const Touch& update = *conflict.write;
  const bool is_swept =
      conflict.is_regular && std::ranges::any_of(update.path.subscripts, [&](const ExprPtr& subscript) {
        return std::ranges::any_of(footprint.levels, [&](const Level& level) {
          return !level.is_parallel && mentions(*subscript, level.trip);
        });
      });
  return update.combiner && !is_swept && std::ranges::all_of(footprint.touches, [&](const Touch& touch) {
           return touch.path.root != update.path.root || touch.combiner == update.combiner ||
                  touch.path.subscripts.size() < update.path.subscripts.size();
         });
}

class Prover {
 public:
  Prover(const Stmt& stmt, Counted loop, const Variables& live, Names& names, const Sampler& sampler)
      : stmt_(stmt), draft_{names, live, std::move(loop)}, sampler_(sampler) {}

  Verdict run() && {
    start();
    normalise(draft_);
    fix_lengths(draft_);
    classify_scalars(draft_);
    find_position();
    trace(draft_, {});
    const bool is_tested = check_arrays();
    plan_surveys(draft_);
    Verdict verdict{.plan = draft_.plan, .reason = "its trips are independent"};
    collapse(verdict);
    verdict.plan->bare_scan = find_bare_scan(*verdict.plan);
    if (verdict.plan->bare_scan)
      verdict.details.emplace_back("the totals go straight from one array into the other, in one pass");

    if (!draft_.traits.empty()) verdict.reason += "; " + joined(draft_.traits, "; ");
    describe_tests(is_tested, verdict.details);
    if (verdict.plan->leaves_last_trip) {
      verdict.details.emplace_back("the last trip runs on the host, as what it leaves is used afterwards");
    }
    return verdict;
  }

 private:
  void start() {
    Plan& plan = draft_.plan;
    Range& range = draft_.loop.range;
    const std::string name = draft_.names.kernel()[draft_.loop.counter].name;
    plan.span = stmt_.span;
    plan.axes = {{draft_.names.declare(name.empty() ? "" : name + "_trip"), draft_.names.declare()}};
    if (!range.limit->operands.empty()) {
      const VariableId limit = draft_.names.declare();
      plan.preamble.push_back(assign(limit, std::exchange(range.limit, read(limit)), stmt_.span));
    }
    plan.courses = {{0, range}};
    draft_.opening = {
        assign(draft_.loop.counter, plus(range.first, times(range.step, draft_.trip_number())), stmt_.span)};
  }

  void find_position() {
    Plan& plan = draft_.plan;
    const bool resumes = plan.search || plan.leaves_last_trip;
    if (stmt_.as<core::Count>() && resumes) plan.position = draft_.names.declare();
    if (stmt_.as<core::Loop>() && (resumes || draft_.live.contains(draft_.loop.counter)))
      plan.position = draft_.loop.counter;
  }

  static void trace(Draft& draft, const Block& outer_trips) {
    Plan& plan = draft.plan;
    plan.cell = draft.opening;
    for (const Block& part : {outer_trips, draft.loop.trip, draft.closing}) append(plan.cell, part);
    plan.footprint = find_footprint(plan.as_nest(), draft.names);
  }

  // Whether the outcome depends on values.
  bool check_arrays() {
    Plan& plan = draft_.plan;
    const std::vector<Sampler::Trial> trials = sampler_.try_out(plan);
    if (trials.empty()) throw StaysSerial{"its trips cannot be counted in whole steps"};
    bool is_tested = false;
    for (const VariableId array : plan.footprint.written) {
      const auto failures =
          std::ranges::count_if(trials, [&](const Sampler::Trial& trial) { return trial.contains(array); });
      is_tested |= failures > 0 && failures < std::ssize(trials);
      if (failures < std::ssize(trials)) continue;
      const Conflict& conflict = trials.front().at(array);
      if (!may_share(plan.footprint, conflict)) throw StaysSerial{describe(conflict, draft_.names)};
      plan.shared.insert(array);
      draft_.traits.push_back(fmt::format("its updates of {} may come in any order", draft_.names.of(array)));
    }
    return is_tested;
  }

  // Takes inner loops for as long as that makes the test no harder to pass.
  void collapse(Verdict& verdict) const {
    Draft deeper = draft_;
    Block outer_trips;
    while (!deeper.loop.trip.empty() && loop_in(deeper.loop.trip.back())) {
      const Span span = loop_in(deeper.loop.trip.back())->span;
      if (!add_axis(deeper, outer_trips)) return;
      trace(deeper, outer_trips);
      const std::vector<Sampler::Trial> trials = sampler_.try_out(deeper.plan);
      const auto passes_outside = [](const Sampler::Trial& trial) {
        return std::ranges::all_of(trial, [](const auto& entry) { return entry.second.level == 0; });
      };
      if (trials.empty() || !std::ranges::all_of(trials, passes_outside)) return;
      verdict.plan = deeper.plan;
      verdict.collapsed.push_back(span);
    }
  }

  void describe_tests(bool is_tested, std::vector<std::string>& details) const {
    const Plan& plan = draft_.plan;
    Variables arrays;
    std::vector<std::string> written;
    for (const Touch& touch : plan.footprint.touches) {
      const VariableId array = touch.path.root;
      if (plan.is_own_array(array) || !arrays.insert(array).second) continue;
      if (plan.footprint.written.contains(array)) written.push_back(draft_.names.of(array));
    }
    if (is_tested)
      details.emplace_back("tested before the launch: that the subscripts of different trips do not meet");
    if (arrays.size() > 1 && !written.empty()) {
      details.push_back(fmt::format("tested before the launch: that it uses {} under no other name",
                                    joined(written, " and ")));
    }
  }

  const Stmt& stmt_;
  Draft draft_;
  const Sampler& sampler_;
};

}  // namespace

Verdict prove(const Stmt& loop, const Variables& live, Names& names, const Sampler& sampler) {
  std::optional<Counted> counted = as_counted(loop);
  if (!counted) {
    const Block& body = loop.as<core::Loop>()->body;
    const auto* test = body.empty() ? nullptr : body.front().as<core::If>();
    return {.reason = fmt::format("its trips cannot be counted before it starts{}",
                                  test && !quoted(test->condition->span, "").empty()
                                      ? fmt::format(": each decides on `{}`", test->condition->span.text())
                                      : "")};
  }
  int statements = 0;
  core::for_each_stmt(counted->trip, [&](const Stmt&) { ++statements; });
  if (statements > most_statements_in_trip) return {.reason = "its body is too long to analyse"};
  // The serial loop runs the trip that leaves, which may read on its way out what earlier trips have left.
  Variables wanted = live;
  if (!labels_left_by(counted->trip).empty()) wanted.merge(flow_of(counted->trip).exposed);
  try {
    return Prover(loop, std::move(*counted), wanted, names, sampler).run();
  } catch (const StaysSerial& refusal) {
    return {.reason = refusal.reason};
  }
}

}  // namespace percuda::loops
