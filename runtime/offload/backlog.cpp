#include "runtime/offload/backlog.hpp"

#include <map>
#include <utility>

#include "runtime/devices/device.hpp"
#include "runtime/threads/abandonable.hpp"

namespace percuda::offload {

Backlog::Backlog(const Setting& setting, Launcher& launcher, devices::Device& device, gpu::SizeClass series,
                 Hooks hooks)
    : setting_(setting),
      launcher_(launcher),
      device_(device),
      series_(std::move(series)),
      hooks_(std::move(hooks)),
      queue_(std::make_unique<gpu::LaunchQueue>(device, setting.options.stream, setting.interruption,
                                                setting.host.kernel().span)) {}

void Backlog::give_up_on_error(FunctionRef<void()> work) {
  const std::uint64_t launches = devices::launches_by_this_thread();
  try {
    work();
  } catch (const Error& error) {
    // A grid that has run in part cannot be started again.
    if (!runtime::may_be_the_gpus_fault(error) || devices::launches_by_this_thread() != launches) throw;
    has_given_up_ = true;
  }
}

Backlog::Compiled Backlog::find(const PartCall& launch) {
  Compiled found;
  if (has_given_up_ || launch.part->inspection() || launch.part->gpu_back_off.is_waiting()) return found;
  give_up_on_error([&] {
    found.grid = &launch.part->unprepared_for_gpu(device_, launch.call, setting_.interruption.is_possible());
    found.kernel = found.grid->may_share_among_ranks(launch.call) ? nullptr : found.grid->for_queue();
    if (found.kernel) found.scheduled = found.kernel->schedule_in_series(series_, launch.call);
  });
  return found;
}

void Backlog::add(const PartCall& launch) {
  constexpr std::size_t most_postponed = 1 << 14;
  if (postponed_.empty()) {
    const Compiled compiled = find(launch);
    if (compiled.scheduled || !compiled.kernel) return start(launch, compiled);
  }
  postponed_.push_back(launch);
  if (postponed_.size() == most_postponed) start_postponed();
}

bool Backlog::try_to_queue(const PartCall& launch, const Compiled& compiled) {
  if (!compiled.scheduled) return false;
  std::vector<std::uint64_t> arrays;
  give_up_on_error([&] {
    launcher_.uploading(
        [&] { arrays = compiled.kernel->addresses_for(launch.call, setting_.options.stream); });
  });
  if (has_given_up_ || !hooks_.prepare(launch, *compiled.grid)) return false;
  give_up_on_error([&] { queue_->add(*compiled.kernel, *compiled.scheduled, launch.call, arrays); });
  if (has_given_up_) return false;
  launcher_.note_launch_on(device_);
  if (setting_.options.timed && described_.insert(compiled.scheduled).second)
    launcher_.describe(compiled.kernel->performance(launch.call, *compiled.scheduled));
  return true;
}

void Backlog::start(const PartCall& launch, const Compiled& compiled) {
  if (try_to_queue(launch, compiled)) return;
  wait_for_queue();
  hooks_.launch_and_wait(launch);
}

void Backlog::compile_postponed() {
  std::map<gpu::GpuKernel*, std::vector<const runtime::Call*>> calls;
  for (const PartCall& launch : postponed_) {
    const Compiled compiled = find(launch);
    if (compiled.kernel && !compiled.scheduled) calls[compiled.kernel].push_back(&launch.call);
  }
  std::vector<std::function<void()>> jobs;
  jobs.reserve(calls.size());
  for (const auto& each : calls) jobs.emplace_back([&] { each.first->prepare_series(series_, each.second); });
  give_up_on_error([&] { threads::compile_side_by_side(jobs); });
}

void Backlog::start_postponed() {
  if (postponed_.empty()) return;
  launcher_.compiling([&] { compile_postponed(); });
  for (const PartCall& launch : postponed_) start(launch, find(launch));
  postponed_.clear();
}

void Backlog::wait_for_queue() {
  if (!queue_->finish()) fail(Code::BailOut, "only the serial loop can tell which error comes first");
}

void Backlog::finish() {
  start_postponed();
  wait_for_queue();
}

void Backlog::hand_over() {
  start_postponed();
  rule_out_faults();
  launcher_.leave_unfinished(std::move(queue_));
}

void Backlog::rule_out_faults() {
  if (queue_->may_have_fault()) wait_for_queue();
}

}  // namespace percuda::offload
