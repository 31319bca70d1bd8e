#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/devices/device.hpp"
#include "runtime/engine/call.hpp"
#include "runtime/gpu/fault_channel.hpp"
#include "src/emit/emitted.hpp"

namespace percuda::gpu {

// A kernel that is queued on a stream, and that nobody has waited for. It keeps the call's arrays alive.
class StartedLaunch {
 public:
  using Recycle = std::function<void(std::unique_ptr<FaultChannel>)>;

  // Right after the launch. `recycle` gets the channel once that is free.
  StartedLaunch(const devices::Device& device, devices::Stream stream, const emit::Emitted& emitted,
                runtime::Call call, std::unique_ptr<FaultChannel> channel, Recycle recycle);
  StartedLaunch(const StartedLaunch&) = delete;
  StartedLaunch& operator=(const StartedLaunch&) = delete;
  // Waits, and drops any error.
  ~StartedLaunch();

  bool has_ended() const { return end_->has_passed(); }
  // Waits, and throws the kernel's error. It can be called again.
  void finish();

 private:
  const emit::Emitted& emitted_;
  runtime::Call call_;
  std::string pool_;  // The call's own is gone by the time that an error is described.
  std::unique_ptr<FaultChannel> channel_;
  Recycle recycle_;
  std::shared_ptr<devices::Event> end_;
  std::optional<pc::Fault> fault_;
};

}  // namespace percuda::gpu
