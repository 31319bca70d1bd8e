#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/gpu/collective_kernel.hpp"
#include "runtime/gpu/fault_channel.hpp"
#include "runtime/gpu/performance.hpp"
#include "runtime/gpu/scheduled_kernel.hpp"
#include "runtime/gpu/special_memory.hpp"
#include "runtime/gpu/started_launch.hpp"
#include "runtime/gpu/tuning.hpp"
#include "src/analysis/known_shape.hpp"

namespace percuda::gpu {

struct Timing {
  double copy_seconds = 0;
  double run_seconds = 0;
};

// One variant of a kernel on one device, with a schedule for each class of sizes that it has met. Threads may
// share it.
class GpuKernel {
 public:
  GpuKernel(devices::Device& device, ir::Kernel kernel, bool stoppable);

  // Does the compiling that `run` would.
  void prepare(const runtime::Call& call) {
    if (!collective_) choice_for(call);
  }
  // Times each schedule on copies of what the call writes, and keeps the quickest, here and in the disk
  // cache. Does nothing if that has been done for such sizes. If the kernel fails, this does as `run` would.
  void tune(const runtime::Call& call, devices::Stream stream, const runtime::Interruption& interruption);
  // Returns when the kernel has ended. `timing` may be null.
  void run(const runtime::Call& call, devices::Stream stream, const runtime::Interruption& interruption,
           Timing* timing);
  // Queues the kernel, and returns. Null, with nothing done, for one that prints or has special memory. The
  // result must not outlive this.
  std::shared_ptr<StartedLaunch> start(const runtime::Call& call, devices::Stream stream);
  Performance performance(const runtime::Call& call);

  // The rest is for a LaunchQueue. A series is all the launches that a loop makes of the kernel, with extents
  // that may grow or shrink. They share a schedule, so that it is compiled once.
  bool can_be_queued() const { return !collective_ && !special_memory_ && !prints_; }
  void prepare_series(const SizeClass& series, std::span<const runtime::Call* const> calls);
  // Null if none that has been prepared will do.
  const ScheduledKernel* schedule_in_series(const SizeClass& series, const runtime::Call& call);
  // Moves the call's arrays to the device.
  std::vector<std::uint64_t> addresses_for(const runtime::Call& call, devices::Stream stream) const;
  Performance performance(const runtime::Call& call, const ScheduledKernel& scheduled) const;
  std::unique_ptr<FaultChannel> take_channel();
  void recycle(std::unique_ptr<FaultChannel> channel);

 private:
  struct SeriesChoice {
    ScheduledKernel kernel;
    bool is_aligned;
    std::uint64_t most_cells;  // Of a launch that it is to serve.
    ir::KnownShape last_served;
  };

  struct Choice {
    ScheduledKernel kernel;
    std::vector<TimedSchedule> searched;  // If it won a search.
    ir::KnownShape last_served;
  };

  schedule::Target target_for(const runtime::Call& call) const;
  const Choice& choice_for(const runtime::Call& call);
  schedule::Scheduled choose_for_series(std::vector<const runtime::Call*> calls) const;
  void run_scheduled(const ScheduledKernel& scheduled, const runtime::Call& call,
                     std::span<const std::uint64_t> arrays, devices::Stream stream,
                     const runtime::Interruption& interruption, Timing* timing);
  // `launch` starts the code that was `emitted`. This reports its prints and its fault.
  void launch_and_wait(const emit::Emitted& emitted, const runtime::Call& call, devices::Stream stream,
                       const runtime::Interruption& interruption, Timing* timing,
                       FunctionRef<void(FaultChannel&)> launch);
  // Between the launches of one call.
  void wait_for_part(FaultChannel& channel, devices::Stream stream,
                     const runtime::Interruption& interruption) const;
  // Whether it had to stop the kernel.
  bool wait(FaultChannel& channel, devices::Stream stream, const runtime::Interruption& interruption) const;

  devices::Device& device_;
  ir::Kernel kernel_;
  bool stoppable_;
  bool prints_;
  // If its threads work together. It then has no other schedule.
  std::optional<CollectiveKernel> collective_;
  std::optional<SpecialMemory> special_memory_;

  std::mutex choices_mutex_;
  Modules modules_;
  // A call takes the first that suits it. None is ever dropped.
  std::map<SizeClass, std::list<Choice>> choices_;
  std::map<SizeClass, std::list<SeriesChoice>> series_choices_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<FaultChannel>> idle_channels_;
};

}  // namespace percuda::gpu
