#pragma once

#include <atomic>
#include <optional>

#include "runtime/runner/engine_kernel.hpp"

namespace percuda::mpi {

// An EngineKernel whose cells are shared among the ranks of an MPI job, if there is one and that pays.
// Threads may share it.
//
// Sharing changes no bit, so unlike the choice of an engine it may go by the clock: each run corrects the
// estimate of the next. A `fast` kernel's bits may depend on how it is cut, so there only the estimate
// counts.
class DistributedGrid {
 public:
  DistributedGrid(ir::Kernel kernel, const runtime::Target& target);

  const ir::Kernel& kernel() const { return alone_.kernel(); }
  const runtime::EngineKernel& alone() const { return alone_; }
  // That can run its cells.
  int ranks() const;
  // Whether `run` is likely to share the call.
  bool may_share(const runtime::Call& call) const { return saving_of(call) > 0; }

  // Does the compiling that `run` would.
  void prepare(const runtime::Call& call) const;
  void run(const runtime::Call& call, const runtime::Launch& launch) const;

 private:
  double estimated_seconds(const runtime::Call& call) const;
  double expected_seconds(const runtime::Call& call) const;
  double saving_of(const runtime::Call& call) const;
  std::vector<std::uint64_t> bounds_of_shares(const runtime::Call& call) const;
  void learn(const runtime::Call& call, double seconds) const;
  // False, with nothing changed, if one rank is to run the call after all.
  bool try_to_share(const runtime::Call& call, const runtime::Launch& launch) const;

  runtime::Target target_;
  runtime::EngineKernel alone_;
  std::optional<runtime::EngineKernel> share_;  // Over a box; only if there are ranks that can run it.
  runtime::ArrayPtr recipe_;
  std::string obstacle_;  // Why there is no share, if the user has asked to be told.
  mutable std::atomic<bool> has_told_obstacle_ = false;
  mutable std::atomic<double> correction_ = 0;  // The time of the last run over its estimate, or 0.
  mutable double forgone_seconds_ = 0;  // What sharing would have saved, had the servers had the data.
};

}  // namespace percuda::mpi
