#include "runtime/offload/offload_call.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/engine/snapshots.hpp"
#include "runtime/heap/heap.hpp"
#include "runtime/heap/items.hpp"
#include "runtime/offload/attempt.hpp"

namespace percuda::offload {

OffloadCall::OffloadCall(const Setting& setting, CompiledOffloads& compiled)
    : pc::Offloads{take_request, fetch_array},
      setting_(setting),
      compiled_(compiled),
      appraiser_(setting_, compiled.is_eager),
      places_(compiled.most_places),
      sites_(compiled.offloads.size()) {
  places = places_.data();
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

std::vector<Scalar> OffloadCall::inputs_of(const parallel::Offload& plan) const {
  std::vector<Scalar> inputs;
  inputs.reserve(plan.control.inputs.size());
  for (const ir::Input& input : plan.control.inputs)
    inputs.push_back(runtime::unboxed(places_[input.position]));
  return inputs;
}

pc::i64 OffloadCall::answer_for_nest(CompiledOffload& nest, Site& site, std::int64_t size) {
  if (!nest.is_planned() || !appraiser_.may_use_gpu()) {
    Buffers buffers(nest.plan(), setting_.call, places_);
    if (!buffers.find()) return decline(site, size, HUGE_VAL);
    const std::vector<Scalar> inputs = inputs_of(nest.plan());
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
  setting_.interruption.check(setting_.host.kernel().span);
  Buffers buffers(plan, setting_.call, places_);
  const auto failure = [&] {
    return compiled_.is_eager || plan.kind == parallel::Offload::Kind::Sort ? 0
                                                                            : decline(site, size, HUGE_VAL);
  };
  if (!buffers.find()) return failure();
  const std::vector<Scalar> inputs = inputs_of(plan);
  const Appraisal appraisal = plan.kind == parallel::Offload::Kind::Sort
                                  ? Appraisal{true}
                                  : appraiser_.appraise(wanted, buffers, inputs, size);
  if (!appraisal.is_wanted)
    return decline(site, size, appraisal.patience * static_cast<double>(std::max<std::int64_t>(size, 1)));
  if (!buffers.survey()) return failure();

  for (std::size_t at = 0; setting_.call.snapshots && at < plan.arrays.size(); ++at) {
    const auto array = static_cast<ir::ArrayId>(at);
    if (plan.arrays[at].written && buffers.is_typed(array))
      setting_.call.snapshots->save_whole(*buffers[array]);
  }
  Attempt attempt(setting_, launcher_, appraiser_, wanted, buffers, appraisal);
  if (!attempt.run(inputs)) return failure();
  bool is_committed = false;
  launcher_.copying([&] { is_committed = buffers.commit(); });
  std::ranges::copy(attempt.results(), places_.begin());
  ++loops_taken_;
  site.credit = 0;
  return is_committed ? pc::offload_ran : pc::offload_failed;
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
  call.serve([&] { answer = call.answer(call.compiled_.offloads[number], call.sites_[number], size); });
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
