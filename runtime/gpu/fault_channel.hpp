#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "runtime/devices/buffer.hpp"
#include "runtime/devices/device.hpp"
#include "src/prelude/fault.hpp"

namespace percuda::gpu {

// The memory through which one running kernel reports an error and is told to stop.
class FaultChannel {
 public:
  explicit FaultChannel(const devices::Device& device);

  devices::DevicePointer pointer() const { return record_.pointer(); }
  devices::Records records() const { return {mapped_->pointer(), board_.pointer(), log_.pointer()}; }
  // The pc::Board that the record points to, made of zeros on first use. Its size must always be the same.
  devices::DevicePointer board(std::size_t bytes);
  // The pc::Log that the record points to, emptied.
  devices::DevicePointer fresh_log();
  void ask_to_stop() { signals().stop = 1; }
  // After the kernel has ended: its fault, if it had one and was not asked to stop. Makes the channel ready
  // for the next.
  std::optional<pc::Fault> take_fault();

 private:
  volatile pc::Signals& signals() const {
    return *reinterpret_cast<volatile pc::Signals*>(mapped_->host().data());
  }
  void reset();

  const devices::Device& device_;
  std::unique_ptr<devices::MappedBuffer> mapped_;
  devices::DeviceBuffer record_;
  devices::DeviceBuffer board_;
  devices::DeviceBuffer log_;
};

}  // namespace percuda::gpu
