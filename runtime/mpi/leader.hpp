#pragma once

#include <exception>
#include <memory>

#include "runtime/mpi/contribution.hpp"
#include "runtime/mpi/ledger.hpp"

namespace percuda::mpi {

// Rank 0's side of a launch. One thread at a time has it.
class Leader {
 public:
  using Lease = std::unique_ptr<Leader, void (*)(Leader*)>;

  // The ranks of the job, or 1 unless this process leads one. The first call starts MPI.
  static int ranks();
  // Null if another launch is under way.
  static Lease try_lease();
  // At exit.
  static void dismiss_servers();

  const Ledger& ledger() const { return ledger_; }
  // Gives the reports, by rank. The arrays are those of the order's parcels. An interruption is thrown once
  // all ranks have stopped.
  std::vector<Report> launch(Order& order, std::span<const runtime::ArrayPtr> arrays,
                             const runtime::EngineKernel& kernel, Contribution& own,
                             const runtime::Launch& launch);

 private:
  explicit Leader(World& world) : world_(world) {}
  static Leader& get();

  // An empty order dismisses them.
  void call_servers(std::string order);
  std::exception_ptr run_shares(const Order& order, const runtime::EngineKernel& kernel, Contribution& own,
                                const runtime::Launch& launch);

  World& world_;
  Ledger ledger_;
  std::atomic<bool> is_leased_ = false;
};

}  // namespace percuda::mpi
