#include "runtime/runner/engine_choice.hpp"

#include "runtime/cuda/compile.hpp"
#include "runtime/runner/runner.hpp"
#include "src/analysis/work.hpp"

namespace percuda::runtime {
namespace {

// Rough costs, in seconds.
constexpr double interpreted_operation = 1e-9;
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
  const double saving = interpreted_operation * ir::estimate_work(kernel.kernel(), call.shape) - each_call;
  const double once =
      kernel.has_run_on_gpu() ? 0 : compiling + (cuda::stage() == cuda::Stage::Started ? 0 : starting_cuda);
  // Many middling calls repay the start as one long call does.
  return saving > 0 && saving + kernel.seconds_interpreted > once;
}

}  // namespace

cuda::Device* gpu_worth_using(Specialisation& kernel, const Call& call, std::optional<int> wanted_device) {
  if (cuda::stage() == cuda::Stage::Forked || !kernel.signature().parallel) return nullptr;
  cuda::Device* resident = nullptr;
  for (const ArrayPtr& array : call.arrays) {
    if (array && !resident) resident = array->resident_device();
  }
  if (!resident && !(repays_gpu(kernel, call) && cuda::driver_is_installed())) return nullptr;
  if (!kernel.has_run_on_gpu() && why_unavailable(Engine::Gpu)) return nullptr;
  return resident && !wanted_device ? resident : &cuda::Device::get(wanted_device.value_or(0));
}

std::optional<Diagnostic> why_unavailable(Engine engine) {
  try {
    if (engine == Engine::Cpu)
      fail(Code::Unavailable, "this version of PerCUDA has no cpu engine", "use gpu or interp");
    if (engine == Engine::Gpu) {
      cuda::describe_device(0);
      cuda::require_nvrtc();
    }
  } catch (const Error& error) {
    return error.diagnostic();
  }
  return std::nullopt;
}

}  // namespace percuda::runtime
