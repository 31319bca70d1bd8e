#pragma once

#include <map>

#include "runtime/mpi/changes.hpp"
#include "runtime/mpi/dealing.hpp"
#include "runtime/mpi/messages.hpp"
#include "runtime/runner/batch.hpp"
#include "runtime/runner/engine_kernel.hpp"

namespace percuda::mpi {

// The cells from `first` on that make one share, at most that many.
runtime::Batch share_of(const runtime::Call& call, std::uint64_t first, std::uint64_t most_cells);

// The elements of small arrays of 64-bit integers that cells add to. On one rank it is an overflow if the
// gains or the losses of such a total leave 64 bits, though those of each share may not.
std::vector<double> wide_totals(const ir::Kernel& kernel, const runtime::Call& call);

// What one rank does in a launch. The call's own arrays stay as they are.
class Contribution {
 public:
  // The kernel is over a box.
  Contribution(const ir::Kernel& kernel, const runtime::Call& call, const Order& order);

  // A share's error goes into the report, unless `launch` was interrupted: that is thrown.
  void run_shares(const runtime::EngineKernel& kernel, std::span<const std::uint64_t> bounds,
                  ShareSource& source, const runtime::Launch& launch);
  // Steps 3 and 4 of a launch. Gives the leader the reports, by rank.
  std::vector<Report> collect(World& world, const Order& order);
  // On the leader, after that: puts the stores of all ranks into the call's arrays.
  void commit_stores() const;

 private:
  void note_movement(std::vector<double>& totals);
  bool is_stored_into(std::size_t array) const;

  const ir::Kernel& kernel_;
  const runtime::Call& original_;
  runtime::Call own_;
  Report report_;
  std::map<std::size_t, Changes> changes_;  // By array.
};

}  // namespace percuda::mpi
