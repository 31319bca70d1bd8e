#include "runtime/loops/loop_call.hpp"

#include "runtime/heap/heap.hpp"
#include "runtime/loops/attempt.hpp"
#include "runtime/loops/costs.hpp"
#include "runtime/loops/whole_arrays.hpp"
#include "src/ir/walk.hpp"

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
    bool is_sorted = false;
    serve([&] { is_sorted = sort_list(*this, list, downwards); });
    return is_sorted;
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

// An operand has only an address and a rank, and borrowed arrays that the kernel reads may overlap.
std::optional<TypedView> LoopCall::view_of(const pc::Operand& operand) const {
  if (operand.value.tag != pc::Tag::TypedArray) return std::nullopt;
  std::optional<TypedView> found;
  for (const runtime::ArrayPtr& array : setting_.call.arrays) {
    const std::size_t offset = operand.value.bits - reinterpret_cast<std::uintptr_t>(array->host_address());
    if (offset >= array->size_in_bytes() || std::ssize(array->shape()) < operand.rank) continue;
    runtime::Shape shape(array->shape().end() - operand.rank, array->shape().end());
    if (offset % (runtime::product_of(shape) * info(array->storage()).bytes) != 0) continue;
    if (found && (found->shape != shape || found->whole->storage() != array->storage())) return std::nullopt;
    if (!found) found = TypedView{array, std::move(shape), offset};
  }
  return found;
}

cuda::Device& LoopCall::named_device() const { return cuda::Device::get(setting_.device.value_or(0)); }

void LoopCall::launch_on_host(runtime::Specialisation& kernel, const runtime::Call& call) {
  const Clock::time_point start = Clock::now();
  const runtime::CompiledGrid& compiled = kernel.for_cpu(call);
  compile_seconds_ += seconds_since(start);
  const Clock::time_point began = Clock::now();
  compiled.run(call, setting_.interruption);
  kernel.seconds_on_host += seconds_since(began);
}

bool LoopCall::try_launch(runtime::Specialisation& kernel, const runtime::Call& call, cuda::Device& device) {
  const auto launch = [&](const runtime::Call& values) { launch_on_gpu(kernel, values, device); };
  if (setting_.engine != Engine::Auto) {
    launch(call);
  } else if (!runtime::try_on_gpu(device, setting_.options.stream, kernel, call, launch)) {
    return false;
  }
  return has_used_gpu_ = true;
}

void LoopCall::run_on(cuda::Device* device, std::span<const runtime::ArrayUse> arrays,
                      FunctionRef<void(collective::Place)> work) {
  const auto on_gpu = [&] {
    readable = writable = 0;
    const Clock::time_point start = Clock::now();
    for (const auto& [array, access] : arrays) array.on_device(*device, access);
    copy_seconds_ += seconds_since(start);
    work({device, setting_.options.stream});
    has_used_gpu_ = true;
  };
  if (device && setting_.engine != Engine::Auto) return on_gpu();
  if (!device || !runtime::try_on_gpu(*device, arrays, on_gpu)) work({});
}

void LoopCall::launch_on_gpu(runtime::Specialisation& kernel, const runtime::Call& call,
                             cuda::Device& device) {
  const Clock::time_point start = Clock::now();
  const runtime::CompiledGrid& compiled = kernel.for_gpu(device, call, setting_.interruption.is_possible());
  if (compiled.is_serial() && !ir::parallel_loop_of(kernel.kernel())) throw Declined{};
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

void LoopCall::copy_from(const runtime::Array& array, FunctionRef<void()> copy) {
  const bool is_timed = setting_.options.timed && array.resident_device();
  const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point{};
  copy();
  if (is_timed) copy_seconds_ += seconds_since(start);
}

void LoopCall::bring_to_host(runtime::Array& array, runtime::Access access) {
  copy_from(array, [&] { array.on_host(access); });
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
  const Offers& offers = call.setting_.compiled.offers();
  const auto number = static_cast<std::size_t>(plan);
  call.serve([&] {
    call.setting_.interruption.check(call.setting_.host.kernel().span);
    answer = number < offers.plans.size() ? attempt(call, number)
                                          : answer_sort(call, offers.sortings[number - offers.plans.size()]);
  });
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

}  // namespace percuda::loops
