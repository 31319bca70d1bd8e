#pragma once

#include <optional>

#include "runtime/runner/logged_grid.hpp"

namespace percuda::runtime {

// Runs a kernel so that its shared updates of fractions give the serial loop's bits, in the quickest of three
// ways that does: as it stands, with their terms logged and folded, or one cell after another on the host.
class OrderedGrid {
 public:
  OrderedGrid(ir::Kernel kernel, const Target& target, schedule::Extremes extremes);

  const ir::Kernel& kernel() const { return whole_.kernel(); }
  bool is_serial() const { return serial_ && !logged_; }
  bool may_share_among_ranks(const Call& call) const { return whole_.may_share(call); }

  void prepare(const Call& call) const;
  void run(const Call& call, const Launch& launch) const;
  // These four are only for a GPU.
  void tune(const Call& call, const Launch& launch) const;
  std::shared_ptr<gpu::StartedLaunch> start(const Call& call, devices::Stream stream) const {
    return serial_ || whole_.may_share(call) ? nullptr : whole_.alone().on_gpu().start(call, stream);
  }
  gpu::Performance performance(const Call& call) const;
  gpu::GpuKernel* for_queue() const;

 private:
  void run_in_order(const Call& call, const Launch& launch) const;

  devices::Device* device_;
  mpi::DistributedGrid whole_;
  std::optional<EngineKernel> serial_;  // Unless `whole_` keeps the order.
  std::optional<LoggedGrid> logged_;
};

}  // namespace percuda::runtime
