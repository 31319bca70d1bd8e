#include "runtime/loops/attempt.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/collective/primitives.hpp"
#include "runtime/loops/appraisal.hpp"
#include "runtime/loops/bound_part.hpp"
#include "runtime/loops/costs.hpp"
#include "runtime/loops/whole_arrays.hpp"
#include "runtime/runner/engine_choice.hpp"

namespace percuda::loops {
namespace {

using runtime::Access;
using runtime::Array;

constexpr double most_workspace_elements = 0x1p27;
// Each stretch of a search is this many times as long as all before it.
constexpr std::int64_t search_growth = 7;

std::int64_t whole(const Scalar& number) {
  const std::optional<std::int64_t> value = as_whole(number);
  if (!value) throw Declined{};
  return *value;
}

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

bool is_product(const Reduction& reduction) {
  return reduction.combiner == Combiner::Product && !reduction.use_integer;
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
      restore();
    } catch (const Error& error) {
      if (!may_run_again(error.diagnostic().code)) throw Error(without_cell(error.diagnostic()));
      restore();
    }
    return decline();
  }

 private:
  static Diagnostic without_cell(Diagnostic diagnostic) {
    std::erase_if(diagnostic.notes, [](const Note& note) { return !note.location; });
    return diagnostic;
  }

  bool may_run_again(Code code) const {
    const bool is_a_bug = code == Code::Internal && compiled_.is_eager() && !may_give_up_;
    return !has_changed_ && !is_a_bug && code != Code::Interrupted && code != Code::Device &&
           code != Code::Fork;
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
      frame_[search.exit] = blank({1});
      const BoundPart survey = bound(search.survey, {length});
      start(search.exit, Number::integer(all));
      launch(survey);
      if (const std::int64_t exit = whole(result(search.exit)); exit < all) return exit;
      from += length;
    }
    return all;
  }

  // Gives whether that has done the work of the cells too.
  bool scan() {
    for (const Scan& scan : plan_.scans) frame_[scan.amounts] = blank(grid_);
    const BoundPart survey = bound(plan_.scan_survey, grid_);
    const auto is_fractional = [&](const Scan& scan) {
      const Scalar first = operands_.number(scan.variable);
      if (!first) throw Declined{};
      return !first->is_integer() || !info(array(scan.amounts).storage()).is_integer;
    };
    for (const Scan& scan : plan_.scans) {
      if (is_fractional(scan) &&
          (!scan.allows_fractions || !appraisal_.may_add_fractions || writes_rounded(scan)))
        throw Declined{};
    }
    if (plan_.bare_scan && scan_straight(survey)) return true;
    launch(survey);
    for (const Scan& scan : plan_.scans) {
      const auto sums =
          collective::prefix_sums(array(scan.amounts), *operands_.number(scan.variable),
                                  collective::Scan::Exclusive, {*device_, call_.setting().options.stream});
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
                                       *operands_.number(variable), grid_[0], *device_);
    if (!total) return false;
    if (!*device_) survey.typed.kernel.seconds_on_host += runtime::seconds_since(began);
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
      for (const VariableId own : {selection.best, selection.winner}) frame_[own] = blank({1});
      for (const Selection::Output& output : selection.outputs) frame_[output.array] = blank({1});
      const BoundPart part = bound(selection.survey, {trips});
      start(selection.best, neutral_for(selection.order.value_or(by_trip), array(selection.best).storage()));
      start(selection.winner, Number::integer(nobody));
      launch(part);
    };
    survey(Number{}, -1, grid_[0]);
    const Scalar best = result(selection.best);
    if (selection.order) survey(best, -1, grid_[0]);
    const std::int64_t winner = whole(result(selection.winner));
    if (winner == nobody) return;
    survey(best, winner, winner + 1);
    for (const Selection::Output& output : selection.outputs)
      results_[output.variable] = result(output.array);
  }

  void run_cells() {
    for (const Sink& sink : plan_.sinks) {
      runtime::Shape shape{whole(results_.at(sink.cursor))};
      if (sink.row_length) shape.push_back(whole(evaluate(*sink.row_length, operands_)));
      frame_[sink.buffer] = blank(std::move(shape));
    }
    for (const Reduction& reduction : plan_.reductions) add_total(reduction);
    const BoundPart cells = bound(plan_.cell, grid_);
    for (const Reduction& reduction : plan_.reductions) {
      const Storage storage = array(reduction.total).storage();
      start(reduction.total,
            operands_.number(reduction.variable).value_or(neutral_for(reduction.combiner, storage)));
    }
    launch_for_good(cells);
    for (const Reduction& reduction : plan_.reductions) {
      const bool is_defined =
          operands_.number(reduction.variable) || !reduction.reached || result(*reduction.reached)->is_true();
      if (is_defined) results_[reduction.variable] = result(reduction.total);
      // On its way to a zero, perl's product may have become infinite.
      if (is_defined && is_product(reduction) && result(reduction.total) == Number{}) throw Declined{};
    }
  }

  void add_total(const Reduction& reduction) {
    const pc::Boxed first = operands_.find(reduction.variable)->value;
    // An extreme may or may not get over a NaN, by the order of its test.
    if (first.tag == pc::Tag::Fraction && std::isnan(pc::unbox_fraction(first))) throw Declined{};
    const bool is_natural = first.tag == pc::Tag::Natural;
    const bool needs_integer = reduction.use_integer || reduction.combiner >= Combiner::BitAnd;
    if ((first.tag > pc::Tag::Fraction && first.tag < pc::Tag::Undef) ||
        (needs_integer && first.tag == pc::Tag::Fraction) ||
        (reduction.combiner >= Combiner::BitAnd && first.tag == pc::Tag::Negative)) {
      throw Declined{};
    }
    frame_[reduction.total] = blank({1}, first.tag == pc::Tag::Fraction         ? Storage::F64
                                         : is_natural && first.bits > INT64_MAX ? Storage::I128
                                                                                : Storage::I64);
    if (reduction.reached) frame_[*reduction.reached] = blank({1});
  }

  pc::Answer run_time_loop() {
    for (const Reduction& reduction : plan_.reductions) {
      frame_[reduction.total] = blank({1});
      if (reduction.reached) frame_[*reduction.reached] = blank({1});
    }
    for (const Selection::Output& output : plan_.outputs) frame_[output.array] = blank({1});
    for (const Plan::Swap& swap : plan_.swaps) {
      frame_[swap.holder] = blank({1});
      const auto* lent = std::get_if<Dense>(&frame_.at(swap.variable));
      if (!lent || lent->values->shape() != array(plan_.swaps.front().variable).shape()) throw Declined{};
    }
    launch_for_good(bound(plan_.cell, {}));
    for (const Selection::Output& output : plan_.outputs) results_[output.variable] = result(output.array);
    for (const Plan::Swap& swap : plan_.swaps) results_[swap.place] = result(swap.holder);
    return hand_back() ? pc::Answer::Done : pc::Answer::Failed;
  }

  BoundPart bound(const Block& part, std::vector<std::int64_t> grid) {
    BoundPart made =
        bind(call_, compiled_.outline_of(plan_, part, operands_.padded()), frame_, std::move(grid));
    if (made.typed.adds_fractions && !appraisal_.may_add_fractions) throw Declined{};
    if (!device_) device_ = choose_device(made);
    if (plan_.is_time_loop() && !*device_) throw Declined{};
    may_give_up_ |= made.typed.may_give_up;
    return made;
  }

  cuda::Device* choose_device(const BoundPart& part) const {
    const LoopCall::Setting& setting = call_.setting();
    double cells = 1;
    for (const std::int64_t extent : grid_) cells *= static_cast<double>(extent);
    const bool is_narrow =
        !grid_.empty() && cells < costs::least_cells_on_gpu && work_ > cells * costs::most_work_of_lone_cell;
    if (setting.engine == Engine::Cpu || is_narrow) return nullptr;
    if (setting.engine == Engine::Gpu) return &call_.named_device();
    cuda::Device* device = runtime::gpu_worth_using(part.typed.kernel, part.call, setting.device);
    // Its steps will run one by one.
    if (!device && plan_.is_time_loop()) part.typed.kernel.seconds_on_host += work_ * costs::serial_operation;
    return device;
  }

  void launch(const BoundPart& part) {
    compiled_.progress_of(number_).has_run = true;
    call_.launch(part.typed.kernel, part.call, *device_);
  }

  // Lists are copies, but a typed array is changed in place. If it is read too, the serial loop can start
  // again only from a copy; that is made only where the grid may fail and the serial loop not, or not so.
  void launch_for_good(const BoundPart& part) {
    const bool may_differ = may_give_up_ || operands_.has_lists() || !plan_.sinks.empty() ||
                            !plan_.shared.empty() || plan_.is_time_loop() ||
                            std::ranges::any_of(plan_.reductions, is_product);
    for (const VariableId written : plan_.footprint.written) {
      const auto* lent = std::get_if<Dense>(&frame_.at(written));
      if (!lent || !lent->is_typed || !(plan_.is_time_loop() || plan_.footprint.reads_old(written))) continue;
      if (plan_.is_fused) throw Declined{};
      if (may_differ) backups_.emplace_back(lent->values, lent->values->copy());
      has_changed_ |= !may_differ;
    }
    launch(part);
  }

  void restore() {
    for (const auto& [changed, backup] : backups_) {
      std::ranges::copy(backup->on_host(Access::Read), changed->on_host(Access::Overwrite).begin());
    }
  }

  bool hand_back() {
    for (const VariableId written : plan_.footprint.written) {
      const auto* lent = std::get_if<Dense>(&frame_.at(written));
      const bool is_for_list =
          operands_.find(written) || std::ranges::count(plan_.sinks, written, &Sink::buffer) > 0;
      if (lent && is_for_list && !lent->is_typed) call_.bring_to_host(*lent->values, Access::Read);
    }
    operands_.check_results(frame_);
    has_changed_ = true;
    call_.count_loop();
    if (!operands_.hand_back(frame_)) return false;
    for (const auto& [variable, value] : results_) {
      if (pc::Operand* operand = operands_.find(variable)) operand->value = boxed_for_host(value);
    }
    return true;
  }

  Array& array(VariableId variable) const { return *std::get<Dense>(frame_.at(variable)).values; }

  void start(VariableId total, Number value) const {
    Array& elements = array(total);
    if (elements.storage() == Storage::F64 && value.is_integer()) whole(value);
    if (value.is_true() &&
        !store_element(elements.storage(), elements.on_host(Access::Overwrite).data(), 0, value))
      throw Declined{};
  }

  Scalar result(VariableId variable) const {
    const auto& held = std::get<Dense>(frame_.at(variable));
    if (held.defined && held.defined->on_host(Access::Read)[0] == std::byte{0}) return std::nullopt;
    return load_element(held.values->storage(), held.values->on_host(Access::Read).data(), 0);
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
  std::optional<cuda::Device*> device_;  // Once it is chosen.
  std::map<VariableId, Scalar> results_;
  std::vector<std::pair<runtime::ArrayPtr, runtime::ArrayPtr>> backups_;
  bool may_give_up_ = false;
  bool has_changed_ = false;  // So that the serial loop cannot start again.
};

}  // namespace

pc::Answer attempt(LoopCall& call, std::size_t plan) { return Attempt(call, plan).answer(); }

}  // namespace percuda::loops
