#include "runtime/loops/loop_call.hpp"

#include "runtime/collective/primitives.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/heap/heap.hpp"
#include "runtime/loops/attempt.hpp"
#include "runtime/loops/costs.hpp"
#include "runtime/loops/lending.hpp"

namespace percuda::loops {

using runtime::Clock;
using runtime::seconds_since;

LoopCall::LoopCall(const Setting& setting)
    : pc::Loops{take_offer, fetch_array}, setting_(setting), operands_(setting.compiled.most_operands()) {
  operands = operands_.data();
}

void LoopCall::run(const host::HostKernel& code, runtime::CallReport& report) {
  const Clock::time_point start = Clock::now();
  setting_.call.heap->sort_elsewhere = [this](pc::List& list, bool downwards) {
    return sort(list, downwards);
  };
  try {
    code.run(setting_.call, setting_.interruption, this);
  } catch (const Error&) {
    if (!thrown_) throw;
  }
  if (thrown_) std::rethrow_exception(thrown_);
  report.parallel_loops = loops_taken_;
  if (has_used_gpu_) report.engine = Engine::Gpu;
  report.run_seconds = seconds_since(start) - compile_seconds_ - copy_seconds_;
  if (!setting_.options.timed) return;
  report.grids = std::move(grids_);
  report.compile_seconds += compile_seconds_;
  report.copy_seconds = copy_seconds_;
}

cuda::Device& LoopCall::named_device() const { return cuda::Device::get(setting_.device.value_or(0)); }

void LoopCall::launch(runtime::Specialisation& kernel, const runtime::Call& call, cuda::Device* device) {
  const Clock::time_point start = Clock::now();
  if (!device) {
    const cpu::CpuKernel& compiled = kernel.for_cpu(call);
    compile_seconds_ += seconds_since(start);
    const Clock::time_point began = Clock::now();
    compiled.run(call, setting_.interruption);
    kernel.seconds_on_host += seconds_since(began);
    return;
  }
  gpu::GpuKernel& compiled = kernel.for_gpu(*device, call, setting_.interruption.is_possible());
  has_used_gpu_ = true;
  readable = writable = 0;
  compiled.prepare(call);
  if (setting_.tunes) compiled.tune(call, setting_.options.stream, setting_.interruption);
  if (setting_.options.timed && described_.insert(&compiled).second)
    grids_.push_back(compiled.performance(call));
  compile_seconds_ += seconds_since(start);
  gpu::Timing timing;
  compiled.run(call, setting_.options.stream, setting_.interruption,
               setting_.options.timed ? &timing : nullptr);
  copy_seconds_ += timing.copy_seconds;
}

void LoopCall::bring_to_host(runtime::Array& array, runtime::Access access) {
  const bool is_timed = setting_.options.timed && array.resident_device();
  const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point{};
  array.on_host(access);
  if (is_timed) copy_seconds_ += seconds_since(start);
}

bool LoopCall::owes_gpu_a_launch() {
  return setting_.engine == Engine::Gpu && ++idle_launches_ <= costs::most_idle_launches;
}

bool LoopCall::serve(FunctionRef<void()> work) noexcept {
  try {
    work();
  } catch (...) {
    thrown_ = std::current_exception();
  }
  return !thrown_;
}

pc::Answer LoopCall::take_offer(pc::Loops& loops, pc::i64 plan) noexcept {
  auto& call = static_cast<LoopCall&>(loops);
  pc::Answer answer = pc::Answer::Failed;
  call.serve([&] { answer = attempt(call, plan); });
  return answer;
}

bool LoopCall::fetch_array(pc::Loops& loops, pc::i64 array, bool for_writing,
                           pc::Boxed /*elements*/) noexcept {
  auto& call = static_cast<LoopCall&>(loops);
  const pc::u64 bit = array < 64 ? pc::u64{1} << array : 0;
  call.readable |= bit;
  call.writable |= for_writing ? bit : 0;
  return call.serve([&] {
    call.bring_to_host(*call.setting_.call.arrays[array],
                       for_writing ? runtime::Access::Write : runtime::Access::Read);
  });
}

// False leaves it to the heap.
bool LoopCall::sort(pc::List& list, bool downwards) noexcept {
  const bool is_long =
      list.length >= costs::least_sorted_length || (setting_.compiled.is_eager() && list.length > 1);
  if (!is_long || list.holds > pc::Holds::Fractions) return false;
  bool is_sorted = false;
  serve([&] {
    const Inventory found = take_inventory(list, 1).value();
    if (found.has_undef) return;
    const bool repays_gpu = setting_.engine == Engine::Auto &&
                            list.length >= costs::least_length_sorted_on_gpu &&
                            cuda::stage() == cuda::Stage::Started && !runtime::why_unavailable(Engine::Gpu);
    cuda::Device* device = setting_.engine == Engine::Gpu || repays_gpu ? &named_device() : nullptr;
    const Dense values = gather(list, found, found.shape, false);
    const collective::Order order = downwards ? collective::Order::Descending : collective::Order::Ascending;
    const auto sorted = collective::sorted(*values.values, order, {device, setting_.options.stream});
    has_used_gpu_ |= device != nullptr;
    if (sorted) bring_to_host(**sorted, runtime::Access::Read);
    is_sorted = sorted && put({*sorted}, list, 0, list.holds);
  });
  return is_sorted;
}

}  // namespace percuda::loops
