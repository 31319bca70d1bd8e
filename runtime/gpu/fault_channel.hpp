#pragma once

#include <cstddef>
#include <optional>

#include "runtime/cuda/memory.hpp"
#include "src/prelude/fault.hpp"

namespace percuda::gpu {

// The memory through which one running kernel reports an error and is told to stop.
class FaultChannel {
 public:
  explicit FaultChannel(const cuda::Device& device);

  cuda::DevicePointer pointer() const { return record_.pointer(); }
  // The pc::Board that the record points to, made of zeros on first use. Its size must always be the same.
  cuda::DevicePointer board(std::size_t bytes);
  // The pc::Log that the record points to, emptied.
  cuda::DevicePointer fresh_log();
  void ask_to_stop() { signals().stop = 1; }
  // After the kernel has ended: its fault, if it had one and was not asked to stop. Makes the channel ready
  // for the next.
  std::optional<pc::Fault> take_fault();

 private:
  volatile pc::Signals& signals() const {
    return *reinterpret_cast<volatile pc::Signals*>(mapped_.host().data());
  }
  void reset();

  const cuda::Device& device_;
  cuda::MappedBuffer mapped_;
  cuda::DeviceBuffer record_;
  cuda::DeviceBuffer board_;
  cuda::DeviceBuffer log_;
};

}  // namespace percuda::gpu
