#include "runtime/runner/engine_choice.hpp"

#include <map>

#include "runtime/cuda/compile.hpp"
#include "runtime/runner/gpu_fallback.hpp"
#include "runtime/runner/runner.hpp"
#include "runtime/threads/threads.hpp"
#include "src/analysis/work.hpp"

namespace percuda::runtime {
namespace {

// Reading a card's clocks takes milliseconds, so it is done once.
const cost::Card& rated_card(int ordinal) {
  static threads::ForkSafeMutex mutex;
  static std::map<int, cost::Card> cards;
  const std::scoped_lock lock(mutex);
  if (const auto known = cards.find(ordinal); known != cards.end()) return known->second;
  const cuda::DeviceRates rates = cuda::rates_of_device(ordinal);
  return cards[ordinal] = {"", rates.bytes, rates.float_operations, rates.double_operations};
}

const cuda::Device* resident_device_of(const Call& call) {
  for (const ArrayPtr& array : call.arrays) {
    if (const cuda::Device* const device = array ? array->resident_device() : nullptr) return device;
  }
  return nullptr;
}

// Whether LLVM's own libraries are there shows only when they are loaded.
template <class Compiled>
const Compiled* if_available(Specialisation& kernel, const Compiled& (Specialisation::*compile)(const Call&),
                             const Call& call) {
  try {
    return jit::why_unavailable() ? nullptr : &(kernel.*compile)(call);
  } catch (const Error& error) {
    if (error.diagnostic().code != Code::Unavailable) throw;
    return nullptr;
  }
}

}  // namespace

const CompiledGrid* cpu_kernel_if_available(Specialisation& kernel, const Call& call) {
  return if_available(kernel, &Specialisation::for_cpu, call);
}

const host::HostKernel* host_kernel_if_available(Specialisation& kernel, const Call& call) {
  return if_available(kernel, &Specialisation::for_host, call);
}

cost::Machine this_machine() {
  return {threads::count(), !jit::why_unavailable(), cost::usual_card(),
          cuda::stage() == cuda::Stage::Started};
}

cost::Job arrays_of(const ir::Kernel& kernel, const Call& call) {
  cost::Job job;
  for (std::size_t at = 0; at < call.arrays.size(); ++at) {
    if (call.arrays[at]) add_array(job, *call.arrays[at], kernel.arrays[at].written);
  }
  return job;
}

void add_array(cost::Job& job, const Array& array, bool is_written) {
  job.add_array(static_cast<double>(array.size_in_bytes()), is_written, array.resident_device() != nullptr,
                array.is_borrowed());
  if (!array.is_valid_on_host()) job.bytes_to_fetch += static_cast<double>(array.size_in_bytes());
}

cuda::Device* gpu_worth_using(const cost::Job& job, cost::History& history, int earlier_calls,
                              const Call& call, std::optional<int> wanted_device) {
  const cuda::Device* const resident = resident_device_of(call);
  const int ordinal = wanted_device.value_or(resident ? resident->ordinal() : 0);
  cost::Machine machine = this_machine();
  if (!gpu_is_usable(ordinal) || !cost::repays_gpu(job, machine, history, earlier_calls)) return nullptr;
  cuda::Device* const device = open_gpu(ordinal);
  if (!device || job.is_on_gpu) return device;
  machine.card = rated_card(ordinal);
  return cost::gains_by_gpu(job, machine) ? device : nullptr;
}

cuda::Device* gpu_worth_using(Specialisation& kernel, const Call& call, std::optional<int> wanted_device) {
  if (!kernel.signature().parallel || kernel.gpu_back_off.is_waiting() ||
      !gpu_is_usable(wanted_device.value_or(0)))
    return nullptr;
  cost::Job job = arrays_of(kernel.kernel(), call);
  if (!job.is_on_gpu) job.work = kernel.work_of(call);
  return gpu_worth_using(job, kernel.history, kernel.calls++, call, wanted_device);
}

std::optional<Diagnostic> why_unavailable(Engine engine) {
  if (engine == Engine::Cpu) return jit::why_unavailable();
  try {
    if (engine == Engine::Gpu) {
      cuda::describe_device(0);  // A missing driver is named before a missing NVRTC.
      cuda::require_card(0);
    }
  } catch (const Error& error) {
    return error.diagnostic();
  }
  return std::nullopt;
}

}  // namespace percuda::runtime
