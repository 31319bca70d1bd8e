#include "runtime/gpu/fault_channel.hpp"

#include <span>

namespace percuda::gpu {

FaultChannel::FaultChannel(const cuda::Device& device)
    : device_(device), mapped_(device, sizeof(pc::Signals)), record_(device, sizeof(pc::Fault)) {
  reset();
}

void FaultChannel::reset() {
  const pc::Fault clean{.signals = static_cast<pc::u64>(mapped_.pointer())};
  cuda::copy_to_device(device_, record_.pointer(), std::as_bytes(std::span(&clean, 1)));
  signals().raised = 0;
}

std::optional<pc::Fault> FaultChannel::take_fault() {
  signals().stop = 0;
  if (signals().raised == 0) return std::nullopt;
  pc::Fault fault;
  cuda::copy_to_host(device_, std::as_writable_bytes(std::span(&fault, 1)), record_.pointer());
  reset();
  return fault;
}

}  // namespace percuda::gpu
