#include "runtime/runner/engine_choice.hpp"

#include "runtime/cuda/compile.hpp"
#include "runtime/gpu/least_times.hpp"
#include "runtime/opencl/opencl.hpp"
#include "runtime/runner/gpu_fallback.hpp"
#include "runtime/runner/runner.hpp"
#include "runtime/threads/threads.hpp"
#include "src/analysis/work.hpp"

namespace percuda::runtime {
namespace {

// A processor's arrays are as near to the host as they are to it.
const devices::Device* resident_gpu_of(const Array& array) {
  const devices::Device* const device = array.resident_device();
  return device && !device->properties().is_processor ? device : nullptr;
}

const devices::Device* resident_device_of(const Call& call) {
  for (const ArrayPtr& array : call.arrays) {
    if (const devices::Device* const device = array ? resident_gpu_of(*array) : nullptr) return device;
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

devices::Device* named_device(Engine engine, std::optional<int> ordinal) {
  if (engine == Engine::OpenCl) return &opencl::open_device(ordinal.value_or(0));
  return engine == Engine::Gpu ? &cuda::Device::get(ordinal.value_or(0)) : nullptr;
}

Engine engine_of(const devices::Device& device) {
  return device.properties().api == devices::Api::Cuda ? Engine::Gpu : Engine::OpenCl;
}

const CompiledGrid* cpu_kernel_if_available(Specialisation& kernel, const Call& call) {
  return if_available(kernel, &Specialisation::for_cpu, call);
}

const host::HostKernel* host_kernel_if_available(Specialisation& kernel, const Call& call) {
  return if_available(kernel, &Specialisation::for_host, call);
}

cost::Machine this_machine() {
  return {threads::count(), !jit::why_unavailable(), cost::usual_card(), has_started_gpu()};
}

cost::Job arrays_of(const ir::Kernel& kernel, const Call& call) {
  cost::Job job;
  for (std::size_t at = 0; at < call.arrays.size(); ++at) {
    if (call.arrays[at]) add_array(job, *call.arrays[at], kernel.arrays[at].written);
  }
  return job;
}

void add_array(cost::Job& job, const Array& array, bool is_written) {
  job.add_array(static_cast<double>(array.size_in_bytes()), is_written, resident_gpu_of(array) != nullptr,
                array.is_borrowed());
  if (!array.is_valid_on_host()) job.bytes_to_fetch += static_cast<double>(array.size_in_bytes());
}

devices::Device* gpu_worth_using(const cost::Job& job, cost::History& history, int earlier_calls,
                                 const Call& call, std::optional<int> wanted_device) {
  const devices::Device* const resident = resident_device_of(call);
  const int ordinal = wanted_device.value_or(resident ? resident->ordinal() : 0);
  cost::Machine machine = this_machine();
  if (!gpu_is_usable(ordinal) || !cost::repays_gpu(job, machine, history, earlier_calls)) return nullptr;
  devices::Device* const device = open_gpu(ordinal);
  if (!device || job.is_on_gpu) return device;
  const devices::DeviceRates rates = gpu::known_rates(*device);
  machine.card = {"", rates.bytes, rates.float_operations, rates.double_operations};
  return cost::gains_by_gpu(job, machine) ? device : nullptr;
}

devices::Device* gpu_worth_using(Specialisation& kernel, const Call& call, std::optional<int> wanted_device) {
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
    if (engine == Engine::OpenCl) {
      opencl::describe_devices();
      return jit::why_unavailable();
    }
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
