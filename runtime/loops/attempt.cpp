#include "runtime/loops/attempt.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/collective/primitives.hpp"
#include "runtime/loops/appraisal.hpp"
#include "runtime/loops/costs.hpp"
#include "runtime/loops/launcher.hpp"
#include "runtime/loops/whole_arrays.hpp"

namespace percuda::loops {
namespace {

using runtime::Access;
using runtime::Array;

constexpr double most_workspace_elements = 0x1p27;
// Each stretch of a search is this many times as long as all before it.
constexpr std::int64_t search_growth = 7;

Dense blank(runtime::Shape shape, Storage storage = Storage::I64) {
  return {.values = std::make_shared<Array>(storage, std::move(shape)), .is_blank = true};
}

Number neutral_for(Combiner combiner, Storage storage) {
  const StorageInfo& limits = info(storage);
  switch (combiner) {
    case Combiner::Product: return Number::integer(1);
    case Combiner::Least:
      return limits.is_integer ? Number::integer(limits.greatest) : Number::fraction(HUGE_VAL);
    case Combiner::Greatest:
      return limits.is_integer ? Number::integer(limits.least) : Number::fraction(-HUGE_VAL);
    default: return {};
  }
}

class Attempt {
 public:
  Attempt(LoopCall& call, std::size_t plan)
      : call_(call),
        compiled_(call.setting().compiled),
        number_(plan),
        plan_(compiled_.offers().plans[plan]),
        operands_(call, plan) {}

  pc::Answer answer() {
    try {
      if (plan_.count_axes(operands_)) return weigh();
    } catch (const Declined&) {
      launcher_.restore();
    } catch (const Error& error) {
      if (!launcher_.may_run_again(error.diagnostic().code)) throw Error(without_cell(error.diagnostic()));
      launcher_.restore();
    }
    return decline();
  }

 private:
  static Diagnostic without_cell(Diagnostic diagnostic) {
    std::erase_if(diagnostic.notes, [](const Note& note) { return !note.location; });
    return diagnostic;
  }

  // The threshold is a distance between values of the counter.
  pc::Answer decline() {
    double distance = patience_;
    if (!plan_.is_time_loop() && patience_ > 0) {
      const double step = std::fabs(
          evaluate(*plan_.courses[0].range.step, operands_).value_or(Number::integer(1)).as_double());
      const Scalar trips = operands_.number(plan_.axes[0].trips);
      distance = trips ? (patience_ * std::max(trips->as_double(), 1.0) - 1) * step : HUGE_VAL;
    }
    if (patience_ > 0)
      operands_.threshold().value =
          pc::box_integer(static_cast<Int128>(distance < 0x1p52 ? distance : 0x1p52));
    return pc::Answer::GoOn;
  }

  pc::Answer weigh() {
    for (const Axis& axis : plan_.axes) grid_.push_back(whole(operands_.number(axis.trips)));
    if (std::ranges::count(grid_, 0) > 0) return pc::Answer::None;
    const Geometry geometry(plan_.footprint, operands_);
    appraisal_ = appraise(call_, number_, operands_, geometry);
    patience_ = appraisal_.patience;
    if (!appraisal_.is_wanted) return decline();
    work_ = geometry.operations();
    if (!(work_ < 0x1p62)) throw Declined{};
    launcher_.expect(grid_, work_, appraisal_.may_add_fractions);
    test(geometry);
    operands_.lend(geometry, frame_);
    for (const VariableId variable : plan_.from_zero) frame_[variable] = Number{};
    return plan_.is_time_loop() ? run_time_loop() : run_grid();
  }

  void test(const Geometry& geometry) {
    for (const VariableId array : plan_.footprint.written) {
      if (!plan_.is_own_array(array) && !plan_.shared.contains(array) && geometry.find_conflict(array))
        throw Declined{};
    }
    for (const Induction& induction : plan_.inductions) {
      for (const ExprPtr& term : induction.terms) whole(evaluate(*term, operands_));
      value_after(induction, grid_[0]);
    }
    for (const Sink& sink : plan_.sinks) {
      if (sink.place && whole(evaluate(*sink.place, operands_)) < 0) throw Declined{};
    }
  }

  Number value_after(const Induction& induction, std::int64_t trips) {
    const Int128 step = whole(evaluate(*induction.step, operands_));
    return Number::integer(
        whole(Number::integer(whole(operands_.number(induction.variable)) + step * trips)));
  }

  pc::Answer run_grid() {
    const std::int64_t all = grid_[0];
    for (const Workspace& workspace : plan_.workspaces) {
      const std::int64_t length = whole(evaluate(*workspace.length, operands_));
      if (static_cast<double>(length) * static_cast<double>(all) > most_workspace_elements) throw Declined{};
      frame_[workspace.rows] = blank({all, length});
    }
    const std::int64_t trips = (plan_.search ? search() : all) - (plan_.leaves_last_trip ? 1 : 0);
    if (trips <= 0) throw Declined{};
    grid_[0] = trips;
    for (const Induction& induction : plan_.inductions)
      results_[induction.variable] = value_after(induction, trips);
    const bool is_done = !plan_.scans.empty() && scan();
    for (const Selection& selection : plan_.selections) select(selection);
    if (plan_.needs_cells() && !is_done) run_cells();
    if (plan_.position) {
      const Range& range = plan_.courses[0].range;
      results_[*plan_.position] = Number::integer(whole(evaluate(*range.first, operands_)) +
                                                  Int128{trips} * whole(evaluate(*range.step, operands_)));
    }
    if (!hand_back()) return pc::Answer::Failed;
    // A search that ends soon has not repaid the lending, and next time may not either.
    if (plan_.search && trips < all / 4 && !compiled_.is_eager()) return decline();
    return trips == all ? pc::Answer::Done : pc::Answer::GoOn;
  }

  // How many trips end without leaving the loop.
  std::int64_t search() {
    const Search& search = *plan_.search;
    const std::int64_t all = grid_[0];
    const double first_stretch =
        compiled_.is_eager() ? 8 : costs::least_work_of_tree / work_ * static_cast<double>(all);
    for (std::int64_t from = 0; from < all;) {
      const auto length =
          std::min(all - from, std::max(from * search_growth, static_cast<std::int64_t>(first_stretch) + 1));
      frame_[search.from] = Number::integer(from);
      add_slots({search.exit});
      const BoundPart survey = launcher_.bound(search.survey, {length});
      start_in(frame_, search.exit, Number::integer(all));
      launcher_.launch(survey);
      if (const std::int64_t exit = whole(result_in(frame_, search.exit)); exit < all) return exit;
      from += length;
    }
    return all;
  }

  // Gives whether that has done the work of the cells too.
  bool scan() {
    for (const Scan& scan : plan_.scans) frame_[scan.amounts] = blank(grid_);
    const BoundPart survey = launcher_.bound(plan_.scan_survey, grid_);
    const auto is_fractional = [&](const Scan& scan) {
      const Scalar first = operands_.number(scan.variable);
      if (!first) throw Declined{};
      return !first->is_integer() || !info(array_in(frame_, scan.amounts).storage()).is_integer;
    };
    for (const Scan& scan : plan_.scans) {
      if (is_fractional(scan) &&
          (!scan.allows_fractions || !appraisal_.may_add_fractions || writes_rounded(scan)))
        throw Declined{};
    }
    if (plan_.bare_scan && scan_straight(survey)) return true;
    launcher_.launch(survey);
    for (const Scan& scan : plan_.scans) {
      Array& amounts = array_in(frame_, scan.amounts);
      std::optional<collective::PrefixSums> sums;
      call_.run_on(launcher_.device(), {{{amounts, Access::Read}}}, [&](collective::Place place) {
        sums = collective::prefix_sums(amounts, *operands_.number(scan.variable), collective::Scan::Exclusive,
                                       place,
                                       call_.setting().host.signature().fast ? collective::Rounding::Tree
                                                                             : collective::Rounding::Serial);
      });
      if (!sums) throw Declined{};
      frame_[scan.starts] = Dense{sums->sums};
      frame_.erase(scan.amounts);
      results_[scan.variable] = sums->total;
    }
    return false;
  }

  bool scan_straight(const BoundPart& survey) {
    if (call_.setting().host.signature().precision != Precision::Double) return false;
    const VariableId variable = plan_.scans.front().variable;
    const runtime::Clock::time_point began = runtime::Clock::now();
    const Scalar total = run_bare_scan(call_, *plan_.bare_scan, operands_, frame_,
                                       *operands_.number(variable), grid_[0], launcher_.device());
    if (!total) return false;
    if (!launcher_.device()) survey.typed.kernel.seconds_on_host += runtime::seconds_since(began);
    compiled_.progress_of(number_).has_run = true;
    results_[variable] = total;
    return true;
  }

  // A total that is kept in the element before is rounded by each store.
  bool writes_rounded(const Scan& scan) const {
    return plan_.from_zero.contains(scan.variable) &&
           std::ranges::any_of(plan_.footprint.written, [&](VariableId written) {
             const auto* lent = frame_.contains(written) ? std::get_if<Dense>(&frame_.at(written)) : nullptr;
             return lent && lent->is_typed && lent->values->storage() != Storage::F64;
           });
  }

  void select(const Selection& selection) {
    const Combiner by_trip = selection.takes_last ? Combiner::Greatest : Combiner::Least;
    const std::int64_t nobody = selection.takes_last ? -1 : grid_[0];
    const auto survey = [&](Scalar goal, std::int64_t chosen, std::int64_t trips) {
      frame_[selection.goal] = goal;
      frame_[selection.chosen] = Number::integer(chosen);
      add_slots(selection.slots());
      const BoundPart part = launcher_.bound(selection.survey, {trips});
      start_in(frame_, selection.best,
               neutral_for(selection.order.value_or(by_trip), array_in(frame_, selection.best).storage()));
      start_in(frame_, selection.winner, Number::integer(nobody));
      launcher_.launch(part);
    };
    survey(Number{}, -1, grid_[0]);
    const Scalar best = result_in(frame_, selection.best);
    if (selection.order) survey(best, -1, grid_[0]);
    const std::int64_t winner = whole(result_in(frame_, selection.winner));
    if (winner == nobody) return;
    survey(best, winner, winner + 1);
    for (const Selection::Output& output : selection.outputs)
      results_[output.variable] = result_in(frame_, output.array);
  }

  void run_cells() {
    for (const Sink& sink : plan_.sinks) {
      runtime::Shape shape{whole(results_.at(sink.cursor))};
      if (sink.row_length) shape.push_back(whole(evaluate(*sink.row_length, operands_)));
      frame_[sink.buffer] = blank(std::move(shape));
    }
    add_slots(plan_.slots());
    for (const Reduction& reduction : plan_.reductions)
      frame_[reduction.total] = blank({1}, storage_of_total(reduction));
    const BoundPart cells = launcher_.bound(plan_.cell, grid_);
    for (const Reduction& reduction : plan_.reductions) {
      const Storage storage = array_in(frame_, reduction.total).storage();
      start_in(frame_, reduction.total,
               operands_.number(reduction.variable).value_or(neutral_for(reduction.combiner, storage)));
    }
    launcher_.launch_for_good(cells);
    for (const Reduction& reduction : plan_.reductions) {
      const bool is_defined = operands_.number(reduction.variable) || !reduction.reached ||
                              result_in(frame_, *reduction.reached)->is_true();
      if (is_defined) results_[reduction.variable] = result_in(frame_, reduction.total);
      // On its way to a zero, perl's product may have become infinite.
      if (is_defined && reduction.is_checked_product() && result_in(frame_, reduction.total) == Number{})
        throw Declined{};
    }
  }

  void add_slots(const std::vector<VariableId>& slots) {
    for (const VariableId slot : slots) frame_[slot] = blank({1});
  }

  // One that holds its first value.
  Storage storage_of_total(const Reduction& reduction) const {
    const pc::Boxed first = operands_.find(reduction.variable)->value;
    // An extreme may or may not get over a NaN, by the order of its test.
    if (first.tag == pc::Tag::Fraction && std::isnan(pc::unbox_fraction(first))) throw Declined{};
    const bool needs_integer = reduction.use_integer || reduction.combiner >= Combiner::BitAnd;
    if ((first.tag > pc::Tag::Fraction && first.tag < pc::Tag::Undef) ||
        (needs_integer && first.tag == pc::Tag::Fraction) ||
        (reduction.combiner >= Combiner::BitAnd && first.tag == pc::Tag::Negative)) {
      throw Declined{};
    }
    if (first.tag == pc::Tag::Fraction) return Storage::F64;
    return first.tag == pc::Tag::Natural && first.bits > INT64_MAX ? Storage::I128 : Storage::I64;
  }

  pc::Answer run_time_loop() {
    add_slots(plan_.slots());
    for (const Plan::Swap& swap : plan_.swaps) {
      const auto* lent = std::get_if<Dense>(&frame_.at(swap.variable));
      if (!lent || lent->values->shape() != array_in(frame_, plan_.swaps.front().variable).shape())
        throw Declined{};
    }
    launcher_.launch_for_good(launcher_.bound(plan_.cell, {}));
    for (const Selection::Output& output : plan_.outputs)
      results_[output.variable] = result_in(frame_, output.array);
    for (const Plan::Swap& swap : plan_.swaps) results_[swap.place] = result_in(frame_, swap.holder);
    return hand_back() ? pc::Answer::Done : pc::Answer::Failed;
  }

  bool hand_back() {
    for (const VariableId written : plan_.footprint.written) {
      const auto* lent = std::get_if<Dense>(&frame_.at(written));
      const bool is_for_list =
          operands_.find(written) || std::ranges::count(plan_.sinks, written, &Sink::buffer) > 0;
      if (lent && is_for_list && !lent->is_typed) call_.bring_to_host(*lent->values, Access::Read);
    }
    operands_.check_results(frame_);
    launcher_.commit();
    call_.count_loop();
    if (!operands_.hand_back(frame_)) return false;
    for (const auto& [variable, value] : results_) {
      if (pc::Operand* operand = operands_.find(variable)) operand->value = boxed_for_host(value);
    }
    return true;
  }

  LoopCall& call_;
  CompiledLoops& compiled_;
  std::size_t number_;
  const Plan& plan_;
  Operands operands_;
  Appraisal appraisal_;
  double patience_ = 2;
  double work_ = 0;
  std::vector<std::int64_t> grid_;
  Frame frame_;
  Launcher launcher_{call_, number_, operands_, frame_};
  std::map<VariableId, Scalar> results_;
};

}  // namespace

pc::Answer attempt(LoopCall& call, std::size_t plan) { return Attempt(call, plan).answer(); }

}  // namespace percuda::loops
