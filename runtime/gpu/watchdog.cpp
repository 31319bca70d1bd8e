#include "runtime/gpu/watchdog.hpp"

#include <algorithm>

#include "src/analysis/work.hpp"

namespace percuda::gpu {
namespace {

constexpr double seconds_of_slice = 0.05;
// Of the work estimate. The slowest cards do this much in about a slice's time, even in doubles.
constexpr double work_of_first_slice = 1e9;
constexpr double most_growth = 8;
// Where the data decide how long a loop runs, quick cells say little about those that follow.
constexpr std::int64_t most_uneven_blocks_of_multiprocessor = 64;

}  // namespace

TimeSlicer::TimeSlicer(const devices::DeviceProperties& card, const ir::Kernel& kernel,
                       const ir::CallShape& call, std::int64_t blocks, FunctionRef<void()> wait)
    : wait_(wait), blocks_left_(blocks), least_(card.multiprocessors) {
  if (ir::has_open_ended_loop(kernel)) {
    ceiling_ = least_ * most_uneven_blocks_of_multiprocessor;
    most_blocks_ = least_;
  } else {
    aim_at(static_cast<double>(blocks) * work_of_first_slice /
           std::max(ir::estimate_work(kernel, call).operations, 1.0));
  }
}

void TimeSlicer::launch(std::int64_t blocks, FunctionRef<void()> start) {
  const runtime::Clock::time_point began = runtime::Clock::now();
  start();
  blocks_left_ -= blocks;
  if (blocks_left_ == 0) return;
  wait_();
  const double seconds = runtime::seconds_since(began);
  const double affordable = static_cast<double>(blocks) * seconds_of_slice / std::max(seconds, 1e-9);
  aim_at(std::min(affordable, most_growth * static_cast<double>(most_blocks_)));
}

void TimeSlicer::aim_at(double blocks) {
  most_blocks_ = static_cast<std::int64_t>(
      std::clamp(blocks, static_cast<double>(least_), static_cast<double>(ceiling_)));
}

}  // namespace percuda::gpu
