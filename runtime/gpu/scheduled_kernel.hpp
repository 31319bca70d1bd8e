#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "runtime/devices/device.hpp"
#include "runtime/engine/call.hpp"
#include "runtime/gpu/fault_channel.hpp"
#include "src/emit/emitted.hpp"
#include "src/passes/gpu_schedule.hpp"
#include "src/schedule/choose.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::gpu {

// By their CUDA text, which several schedules may share.
using Modules = std::map<std::string, std::unique_ptr<devices::Module>>;

// A kernel under one schedule, ready to launch while its module lives.
class ScheduledKernel {
 public:
  ScheduledKernel(const devices::Device& device, schedule::Scheduled scheduled, bool stoppable,
                  Modules& modules);

  const schedule::Scheduled& scheduled() const { return scheduled_; }
  const emit::Emitted& emitted() const { return emitted_; }
  const devices::Module& module() const { return module_; }
  // Does not wait for the last launch. `arrays` are addresses on the device. A vast grid takes several
  // launches, as does a long one under a watchdog; `between_parts` must wait for the one before.
  void launch(const runtime::Call& call, std::span<const std::uint64_t> arrays, const FaultChannel& channel,
              devices::Stream stream, FunctionRef<void()> between_parts) const;

 private:
  const devices::Device& device_;
  schedule::Scheduled scheduled_;
  emit::Emitted emitted_;
  const devices::Module& module_;
  std::unique_ptr<devices::Function> function_;
  ir::BlockShape block_;
  unsigned unused_shared_bytes_ = 0;
  std::int64_t most_blocks_of_part_;
};

// What a device compiles.
devices::Source source_of(const emit::Emitted& emitted, bool fast);

// A launch's parameters, as the driver takes them.
std::vector<std::byte> pack_parameters(const emit::Emitted& emitted, const runtime::Call& call,
                                       std::span<const std::uint64_t> arrays,
                                       const std::array<std::int64_t, 3>& first, std::uint64_t fault);

}  // namespace percuda::gpu
