#pragma once

// A card that drives a display kills any launch that takes more than about two seconds, and the CUDA context
// with it. On such a card a grid runs as a series of short launches, each sized by the time of the one
// before.

#include <cstdint>

#include "runtime/devices/device.hpp"
#include "runtime/engine/call.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::gpu {

class TimeSlicer {
 public:
  // For a call of the kernel that has so many blocks in all. `wait` waits for a launch to end.
  TimeSlicer(const devices::DeviceProperties& card, const ir::Kernel& kernel, const ir::CallShape& call,
             std::int64_t blocks, FunctionRef<void()> wait);

  // For the next launch.
  std::int64_t most_blocks() const { return most_blocks_; }
  // Has `start` launch that many, and times them unless they are the last.
  void launch(std::int64_t blocks, FunctionRef<void()> start);

 private:
  void aim_at(double blocks);

  FunctionRef<void()> wait_;
  std::int64_t blocks_left_;
  // Fewer blocks than multiprocessors would end no sooner.
  std::int64_t least_;
  std::int64_t ceiling_ = INT32_MAX;
  std::int64_t most_blocks_ = 0;
};

}  // namespace percuda::gpu
