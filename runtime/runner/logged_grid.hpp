#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/collective/primitives.hpp"
#include "runtime/mpi/distributed_grid.hpp"
#include "src/schedule/term_logs.hpp"

namespace percuda::runtime {

// A grid whose ordered updates are logged and then folded, a batch at a time. See schedule/term_logs.hpp.
class LoggedGrid {
 public:
  // `unordered` is the grid as it stands. `serial` runs a box of it, one cell after another.
  LoggedGrid(const std::vector<schedule::TermSequence>& sequences, const Target& target,
             const mpi::DistributedGrid& unordered, const EngineKernel& serial);

  void prepare(const Call& call) const;
  void run(const Call& call, const Launch& launch) const;

 private:
  class Run;

  bool is_exact_in_any_order(const Call& call) const;
  // Where in their array the plan's `ready_terms` start, if they are neighbours in this call.
  std::optional<std::size_t> first_ready_term(const Call& call) const;
  // Into the log's one element.
  void fold(const schedule::TermLog& log, collective::Stretch terms, const Call& call,
            collective::Place place) const;

  devices::Device* device_;
  const mpi::DistributedGrid& unordered_;
  const EngineKernel& serial_;
  schedule::LoggingPlan plan_;
  mpi::DistributedGrid logging_;
  std::optional<mpi::DistributedGrid> counting_;
  mutable std::atomic<bool> is_prepared_ = false;
};

}  // namespace percuda::runtime
