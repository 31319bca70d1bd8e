#include "runtime/runner/engine_choice.hpp"

#include "runtime/cuda/compile.hpp"
#include "runtime/runner/gpu_fallback.hpp"
#include "runtime/runner/runner.hpp"
#include "runtime/threads/threads.hpp"
#include "src/analysis/work.hpp"

namespace percuda::runtime {
namespace {

// Rough costs, in seconds.
constexpr double interpreted_operation = 1e-9;
constexpr double compiled_operation = 0.05e-9;  // On one core.
constexpr double starting_cuda = 0.4;
constexpr double compiling = 0.1;
constexpr double launching = 10e-6;
constexpr double copying_array = 20e-6;
constexpr double copying_byte = 0.2e-9;

bool repays_gpu(Specialisation& kernel, const Call& call) {
  double each_call = launching;
  for (const ArrayPtr& array : call.arrays) {
    if (array) each_call += copying_array + copying_byte * static_cast<double>(array->size_in_bytes());
  }
  const double operation =
      jit::why_unavailable() ? interpreted_operation : compiled_operation / threads::count();
  const double saving = operation * ir::estimate_work(kernel.kernel(), call.shape) - each_call;
  const double once =
      kernel.has_run_on_gpu() ? 0 : compiling + (cuda::stage() == cuda::Stage::Started ? 0 : starting_cuda);
  // Many middling calls repay the start as one long call does.
  return saving > 0 && saving + kernel.seconds_on_host > once;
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

cuda::Device* gpu_worth_using(Specialisation& kernel, const Call& call, std::optional<int> wanted_device) {
  if (!kernel.signature().parallel || kernel.gpu_back_off.is_waiting()) return nullptr;
  const cuda::Device* resident = nullptr;
  for (const ArrayPtr& array : call.arrays) {
    if (array && !resident) resident = array->resident_device();
  }
  if (!resident && !repays_gpu(kernel, call)) return nullptr;
  return open_gpu(wanted_device.value_or(resident ? resident->ordinal() : 0));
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
