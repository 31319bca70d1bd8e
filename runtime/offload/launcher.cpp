#include "runtime/offload/launcher.hpp"

#include "runtime/runner/engine_choice.hpp"

#include "runtime/runner/inspection.hpp"

namespace percuda::offload {

using runtime::Clock;
using runtime::CompiledGrid;
using runtime::seconds_since;

const CompiledGrid& Launcher::compiled(runtime::Specialisation& part, const runtime::Call& call,
                                       devices::Device* device) {
  const Clock::time_point start = Clock::now();
  const CompiledGrid& grid =
      device ? part.for_gpu(*device, call, setting_.interruption.is_possible()) : part.for_cpu(call);
  compile_seconds_ += seconds_since(start);
  return grid;
}

void Launcher::run(runtime::Specialisation& part, const runtime::Call& call, devices::Device* device,
                   FunctionRef<void(const CompiledGrid&)> prepare) {
  const runtime::CallOptions& options = setting_.options;
  has_just_used_gpu_ |= device != nullptr;
  gpu::Timing timing;
  const runtime::Launch launch{setting_.interruption, options.stream, options.timed ? &timing : nullptr};
  runtime::Inspection* const inspection = part.inspection();
  runtime::Specialisation* chosen = inspection ? inspection->known_choice(call) : &part;
  if (!chosen)
    chosen = inspection->inspect(
        call, compiled(inspection->inspector(), inspection->call_of_inspector(call), device), launch);
  if (!chosen) fail(Code::BailOut, "two iterations touch one element");
  copy_seconds_ += std::exchange(timing, {}).copy_seconds;

  const CompiledGrid& grid = compiled(*chosen, call, device);
  prepare(grid);
  const Clock::time_point start = Clock::now();
  if (device && setting_.tunes) grid.tune(call, options.stream, setting_.interruption);
  if (device && options.timed && described_.insert(&grid).second) grids_.push_back(grid.performance(call));
  compile_seconds_ += seconds_since(start);
  grid.run(call, launch.stream, launch.interruption, launch.timing);
  copy_seconds_ += timing.copy_seconds;
  if (device) note_launch_on(*device);
}

bool Launcher::launch(runtime::Specialisation& part, const runtime::Call& call, devices::Device* device,
                      FunctionRef<void(const CompiledGrid&)> prepare) {
  const auto work = [&](const runtime::Call& values) { run(part, values, device, prepare); };
  if (device && setting_.engine == Engine::Auto)
    return runtime::try_on_gpu(*device, setting_.options.stream, part, call, work);
  work(call);
  return true;
}

void Launcher::run_on(devices::Device* device, std::span<const runtime::ArrayUse> arrays,
                      FunctionRef<void(collective::Place)> work) {
  device = collective::Place(device).device;
  const auto on_gpu = [&] {
    has_just_used_gpu_ = true;
    const Clock::time_point start = Clock::now();
    for (const auto& [array, access] : arrays) array.on_device(*device, access);
    copy_seconds_ += seconds_since(start);
    work({device, setting_.options.stream});
    note_launch_on(*device);
  };
  if (device && setting_.engine != Engine::Auto) return on_gpu();
  if (!device || !runtime::try_on_gpu(*device, arrays, on_gpu)) work({});
}

void Launcher::copying(FunctionRef<void()> copy) {
  if (!setting_.options.timed || !used_device_) return copy();
  const Clock::time_point start = Clock::now();
  copy();
  copy_seconds_ += seconds_since(start);
}

void Launcher::uploading(FunctionRef<void()> upload) {
  has_just_used_gpu_ = true;
  const Clock::time_point start = Clock::now();
  upload();
  copy_seconds_ += seconds_since(start);
}

void Launcher::compiling(FunctionRef<void()> compile) {
  const Clock::time_point start = Clock::now();
  compile();
  compile_seconds_ += seconds_since(start);
}

void Launcher::leave_unfinished(std::unique_ptr<gpu::LaunchQueue> queue) {
  constexpr std::size_t most_unfinished = 4;  // Each holds a fault channel.
  unfinished_.push_back(std::move(queue));
  if (unfinished_.size() == most_unfinished) wait_for_unfinished();
}

void Launcher::wait_for_unfinished() {
  for (const std::unique_ptr<gpu::LaunchQueue>& queue : unfinished_) queue->finish_brief();
  unfinished_.clear();
}

void Launcher::report(double seconds, runtime::CallReport& report) {
  if (used_device_) report.engine = runtime::engine_of(*used_device_);
  report.run_seconds = seconds - compile_seconds_ - copy_seconds_;
  if (!setting_.options.timed) return;
  report.grids = std::move(grids_);
  report.compile_seconds += compile_seconds_;
  report.copy_seconds = copy_seconds_;
}

}  // namespace percuda::offload
