#pragma once

#include <optional>
#include <set>
#include <vector>

#include "runtime/runner/ordered_grid.hpp"

namespace percuda::runtime {

// One variant of a grid or a time loop, for the processor or a GPU. Threads may share it.
//
// A shared `max` or `min` runs in any order on the guess that it meets no NaN. If it does, the call starts
// again and keeps their order too.
class CompiledGrid {
 public:
  CompiledGrid(ir::Kernel kernel, const Target& target);

  // Whether only one thread of the host can keep the order of its updates. A time loop is then better run
  // nest by nest.
  bool is_serial() const { return usual_->is_serial(); }

  bool may_share_among_ranks(const Call& call) const { return usual_->may_share_among_ranks(call); }
  bool may_fail() const { return !failures_.empty(); }
  bool may_bail_out() const { return failures_.contains(Code::BailOut); }

  // Does the compiling that `run` would.
  void prepare(const Call& call) const { usual_->prepare(call); }
  // These return when the kernel has ended. `timing` may be null.
  void run(const Call& call, const Interruption& interruption) const {
    run(call, devices::Stream::Default, interruption, nullptr);
  }
  void run(const Call& call, devices::Stream stream, const Interruption& interruption,
           gpu::Timing* timing) const;

  // These four are only for a GPU, and are as in gpu::GpuKernel.
  void tune(const Call& call, devices::Stream stream, const Interruption& interruption) const {
    usual_->tune(call, {interruption, stream});
  }
  std::shared_ptr<gpu::StartedLaunch> start(const Call& call, devices::Stream stream) const {
    return after_nan_ ? nullptr : usual_->start(call, stream);
  }
  gpu::Performance performance(const Call& call) const { return usual_->performance(call); }
  // Null if the host has work to do around each launch.
  gpu::GpuKernel* for_queue() const { return after_nan_ ? nullptr : usual_->for_queue(); }

 private:
  devices::Device* device_;
  std::set<Code> failures_;
  std::optional<OrderedGrid> usual_;
  std::optional<OrderedGrid> after_nan_;
  std::vector<ir::ArrayId> to_restore_;  // Before a second start.
};

}  // namespace percuda::runtime
