#pragma once

// Control code may launch thousands of small parts in a loop, so on a GPU it runs ahead of them.
//
// A launch whose schedule is compiled goes straight on the stream. One whose schedule is not is put off, with
// all that follow it, until a value is needed. By then it is known which sizes each part meets. Each gets one
// schedule for them all, and the parts are compiled side by side.

#include <functional>
#include <set>
#include <vector>

#include "runtime/gpu/launch_queue.hpp"
#include "runtime/offload/launcher.hpp"

namespace percuda::offload {

// One launch of one of an offload's parts.
struct PartCall {
  std::size_t number = 0;
  runtime::Specialisation* part = nullptr;
  runtime::Call call;
};

class Backlog {
 public:
  struct Hooks {
    // Shown each launch just before it is queued. False if its own error must be known.
    std::function<bool(const PartCall&, const runtime::CompiledGrid&)> prepare;
    // For a launch that cannot be queued, once those before it have ended.
    std::function<void(const PartCall&)> launch_and_wait;
  };

  // Runs of the control code with the same `series` share their schedules.
  Backlog(const Setting& setting, Launcher& launcher, devices::Device& device, gpu::SizeClass series,
          Hooks hooks);

  // Any of these may throw Code::BailOut for a launch that has failed.
  void add(const PartCall& launch);
  // Waits for every launch so far.
  void finish();
  // The same, but if none can fail the launcher waits for them, at the end of the call.
  void hand_over();
  // Waits for those on the stream, if any of them could fail.
  void rule_out_faults();

 private:
  // Null members if the launch cannot be queued, or if its schedule is yet to be compiled.
  struct Compiled {
    const runtime::CompiledGrid* grid = nullptr;
    gpu::GpuKernel* kernel = nullptr;
    const gpu::ScheduledKernel* scheduled = nullptr;
  };

  Compiled find(const PartCall& launch);
  void start(const PartCall& launch, const Compiled& compiled);
  bool try_to_queue(const PartCall& launch, const Compiled& compiled);
  void compile_postponed();
  void start_postponed();
  void wait_for_queue();
  // Leaves all launches to `launch_and_wait` if `work` finds the GPU wanting. That reports it, or falls back.
  void give_up_on_error(FunctionRef<void()> work);

  const Setting& setting_;
  Launcher& launcher_;
  devices::Device& device_;
  gpu::SizeClass series_;
  Hooks hooks_;
  std::unique_ptr<gpu::LaunchQueue> queue_;
  std::vector<PartCall> postponed_;
  std::set<const gpu::ScheduledKernel*> described_;
  bool has_given_up_ = false;
};

}  // namespace percuda::offload
