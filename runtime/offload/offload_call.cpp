#include "runtime/offload/offload_call.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/engine/snapshots.hpp"
#include "runtime/heap/heap.hpp"
#include "runtime/heap/items.hpp"
#include "runtime/offload/attempt.hpp"

namespace percuda::offload {
namespace {

std::vector<Scalar> inputs_of(const parallel::Offload& plan, std::span<const pc::Boxed> operands) {
  std::vector<Scalar> inputs;
  inputs.reserve(plan.control.inputs.size());
  for (const ir::Input& input : plan.control.inputs)
    inputs.push_back(runtime::unboxed(operands[input.position]));
  return inputs;
}

}  // namespace

OffloadCall::OffloadCall(const Setting& setting, CompiledOffloads& compiled)
    : pc::Offloads{take_request, fetch_array},
      setting_(setting),
      compiled_(compiled),
      appraiser_(setting_, compiled.is_eager),
      places_(compiled.most_places),
      sites_(compiled.offloads.size()) {
  places = places_.data();
  for (const std::size_t keeper : compiled.keepers) sites_[keeper].residents = &residents_;
}

void OffloadCall::run(const host::HostKernel& code, runtime::CallReport& report) {
  const runtime::Clock::time_point start = runtime::Clock::now();
  setting_.call.heap->sort_elsewhere = [this](pc::List& list, bool downwards) {
    bool is_sorted = false;
    serve([&] { is_sorted = Sorter{appraiser_, launcher_}.sort(list, downwards); });
    return is_sorted;
  };
  try {
    code.run(setting_.call, setting_.interruption, this);
  } catch (const Error&) {
    if (!thrown_) thrown_ = std::current_exception();
  }
  launcher_.wait_for_unfinished();
  for (std::size_t at = 0; at < sites_.size(); ++at) {
    if (sites_[at].packed.visits > 0)
      compiled_.offloads[at].latest().visits_of_last_call = sites_[at].packed.visits;
  }
  if (thrown_) std::rethrow_exception(thrown_);
  if (setting_.call.has_failed_guard()) return;
  report.parallel_loops = loops_taken_;
  launcher_.report(runtime::seconds_since(start), report);
}

// The credit at most doubles, so the host never skips more visits than it has made.
pc::i64 OffloadCall::decline(Site& site, std::int64_t size, double most_credit) {
  site.credit = std::min({2 * site.credit + static_cast<double>(size), most_credit, 0x1p60});
  return static_cast<pc::i64>(site.credit);
}

std::vector<pc::Boxed> OffloadCall::operands_of(const parallel::Offload& plan) const {
  if (plan.operand_sources.empty())
    return {places_.begin(), places_.begin() + static_cast<std::ptrdiff_t>(plan.operands)};
  std::vector<pc::Boxed> operands;
  for (const auto& [place, is_length] : plan.operand_sources) {
    const pc::List* const list = pc::unbox_list(places_[place]);
    operands.push_back(is_length ? pc::box_integer(list ? list->length : 0) : places_[place]);
  }
  return operands;
}

pc::i64 OffloadCall::answer_for_nest(CompiledOffload& nest, Site& site, std::int64_t size) {
  if (!nest.is_planned() || !appraiser_.may_use_gpu()) {
    PackedEarlier none;
    Buffers buffers(nest.plan(), setting_.call, places_, none, nullptr);
    if (!buffers.find()) return decline(site, size, HUGE_VAL);
    const std::vector<Scalar> inputs = inputs_of(nest.plan(), places_);
    const Appraisal appraisal = appraiser_.appraise_planning(nest, buffers, inputs, site.credit + 1);
    if (!appraisal.is_wanted) return decline(site, size, appraisal.patience);
    if (!appraiser_.may_use_gpu()) buffers.make_pages(nest.work_of(buffers.call_shape(inputs), 1).accesses);
  }
  return nest.planned() ? answer(*nest.planned(), site, size) : decline(site, size, HUGE_VAL);
}

pc::i64 OffloadCall::answer(CompiledOffload& wanted, Site& site, std::int64_t size) {
  const parallel::Offload& plan = wanted.plan();
  if (plan.deferred) return answer_for_nest(wanted, site, size);
  if (appraiser_.is_surely_too_short(plan, size))
    return decline(site, size,
                   plan.flat_operations ? cost::least_operations / *plan.flat_operations : HUGE_VAL);
  Outcome outcome;
  do {
    setting_.interruption.check(setting_.host.kernel().span);
    outcome = visit(wanted.latest(), site, size);
  } while (outcome.revision && wanted.revise(*outcome.revision));
  if (!outcome.has_failed) return outcome.answer;
  return compiled_.is_eager || plan.kind == parallel::Offload::Kind::Sort ? 0 : decline(site, size, HUGE_VAL);
}

pc::i64 OffloadCall::answer(parallel::ListRequest request, const pc::List* list) {
  if (request == parallel::ListRequest::Copy) {
    const ResidentLists::Entry* const source = residents_.find(*pc::unbox_list(places_[1]));
    if (!source || source->array->is_borrowed()) return 0;
    return residents_.keep(*pc::unbox_list(places_[0]), {source->array, source->lacks_holes, true})
               ? 1
               : pc::offload_failed;
  }
  const runtime::Access access =
      request == parallel::ListRequest::Read ? runtime::Access::Read : runtime::Access::Write;
  launcher_.copying([&] { list ? residents_.fetch(*list, access) : residents_.fetch_all(access); });
  return residents_.empty() ? 0 : 1;
}

// Trials of more and more iterations find most keys early. Where nearly every key is new, the host would add
// them all anyway, so it gives up.
OffloadCall::Outcome OffloadCall::find_keys_and_run(Buffers& buffers, FunctionRef<Outcome()> run) {
  constexpr std::int64_t growth = 16;
  constexpr std::int64_t many_keys = 1 << 15;
  constexpr int most_runs = 64;
  std::int64_t iterations = 1 << 10;
  std::int64_t keys = 0;
  std::int64_t keys_of_last_trial = 0;
  for (int runs = 0; runs < most_runs && buffers.start_trial(iterations); ++runs) {
    if (const Outcome outcome = run(); outcome.has_failed) return outcome;
    const std::int64_t added = buffers.add_logged_keys();
    keys += added;
    if (keys > many_keys && keys_of_last_trial > 0 && keys > keys_of_last_trial * growth / 2) break;
    if (added > 0) continue;
    if (iterations >= buffers.iterations()) return {};
    iterations *= growth;
    keys_of_last_trial = keys;
  }
  return {.has_failed = true};
}

OffloadCall::Outcome OffloadCall::visit(CompiledOffload& wanted, Site& site, std::int64_t size) {
  const parallel::Offload& plan = wanted.plan();
  const std::vector<pc::Boxed> operands = operands_of(plan);
  residents_.drop_unused();
  Buffers buffers(plan, setting_.call, operands, site.packed, site.residents);
  if (!buffers.find()) return {.has_failed = true};
  const std::vector<Scalar> inputs = inputs_of(plan, operands);
  Appraisal appraisal = plan.kind == parallel::Offload::Kind::Sort
                            ? Appraisal{true}
                            : appraiser_.appraise(wanted, buffers, inputs, size);
  if (!appraisal.is_wanted)
    return {decline(site, size, appraisal.patience * static_cast<double>(std::max<std::int64_t>(size, 1)))};
  if (!buffers.survey()) {
    parallel::Assumptions ragged = plan.assumed;
    ragged.has_rectangles = false;
    return {.has_failed = true, .revision = ragged};
  }

  for (std::size_t at = 0; setting_.call.snapshots && at < plan.arrays.size(); ++at) {
    const auto array = static_cast<ir::ArrayId>(at);
    if (plan.arrays[at].written && buffers.is_typed(array))
      setting_.call.snapshots->save_whole(*buffers[array]);
  }
  std::vector<pc::Boxed> results;
  const auto run = [&]() -> Outcome {
    Attempt attempt(setting_, launcher_, appraiser_, wanted, buffers, appraisal);
    if (!attempt.run(inputs))
      return {.has_failed = true, .revision = plan.assumed.without(attempt.failed_guess())};
    results.assign(attempt.results().begin(), attempt.results().end());
    return {};
  };
  const Outcome outcome = plan.trial ? find_keys_and_run(buffers, run) : run();
  buffers.remember();
  if (outcome.has_failed) return outcome;
  bool is_committed = false;
  launcher_.copying([&] { is_committed = buffers.commit(); });
  std::ranges::copy(results, places_.begin());
  ++loops_taken_;
  site.credit = 0;
  return {is_committed ? pc::offload_ran : pc::offload_failed};
}

bool OffloadCall::serve(FunctionRef<void()> work) noexcept {
  try {
    work();
  } catch (const Error& error) {
    // A part that fails a guard ends its control code as any failure does.
    if (error.diagnostic().guess != Guess::None && setting_.call.failed_guard) {
      *setting_.call.failed_guard = error.diagnostic();
    } else {
      thrown_ = std::current_exception();
    }
  } catch (...) {
    thrown_ = std::current_exception();
  }
  if (launcher_.take_gpu_use()) readable = writable = 0;
  return !thrown_ && !setting_.call.has_failed_guard();
}

pc::i64 OffloadCall::take_request(pc::Offloads& offloads, pc::i64 number, pc::i64 size) noexcept {
  auto& call = static_cast<OffloadCall&>(offloads);
  pc::i64 answer = pc::offload_failed;
  call.serve([&] {
    answer = number < 0 ? call.answer(static_cast<parallel::ListRequest>(number),
                                      std::bit_cast<const pc::List*>(size))
                        : call.answer(call.compiled_.offloads[number], call.sites_[number], size);
  });
  return answer;
}

bool OffloadCall::fetch_array(pc::Offloads& offloads, pc::i64 array, bool for_writing,
                              pc::Boxed /*elements*/) noexcept {
  auto& call = static_cast<OffloadCall&>(offloads);
  const pc::u64 bit = array < 64 ? pc::u64{1} << array : 0;
  call.readable |= bit;
  call.writable |= for_writing ? bit : 0;
  return call.serve([&] {
    call.launcher_.copying([&] {
      call.setting_.call.arrays[array]->on_host(for_writing ? runtime::Access::Write : runtime::Access::Read);
    });
  });
}

}  // namespace percuda::offload
