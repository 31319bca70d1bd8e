#include "runtime/gpu/fault_channel.hpp"

#include <span>

namespace percuda::gpu {

FaultChannel::FaultChannel(const cuda::Device& device)
    : device_(device), mapped_(device, sizeof(pc::Signals)), record_(device, sizeof(pc::Fault)) {
  reset();
}

void FaultChannel::reset() {
  const pc::Fault clean{.signals = static_cast<pc::u64>(mapped_.pointer()),
                        .board = static_cast<pc::u64>(board_.pointer()),
                        .log = static_cast<pc::u64>(log_.pointer())};
  cuda::copy_to_device(device_, record_.pointer(), std::as_bytes(std::span(&clean, 1)));
  signals().raised = 0;
}

cuda::DevicePointer FaultChannel::board(std::size_t bytes) {
  if (board_.pointer() == cuda::DevicePointer{}) {
    board_ = cuda::DeviceBuffer(device_, bytes);
    cuda::fill(device_, board_.pointer(), std::byte{0}, bytes);
    reset();
  }
  return board_.pointer();
}

cuda::DevicePointer FaultChannel::fresh_log() {
  const pc::Log empty;
  if (log_.pointer() == cuda::DevicePointer{}) {
    log_ = cuda::DeviceBuffer(device_, sizeof empty + pc::Log::most_words * sizeof(pc::u64));
    reset();
  }
  cuda::copy_to_device(device_, log_.pointer(), std::as_bytes(std::span(&empty, 1)));
  return log_.pointer();
}

std::optional<pc::Fault> FaultChannel::take_fault() {
  if (signals().stop != 0) {
    signals().stop = 0;
    reset();
  }
  if (signals().raised == 0) return std::nullopt;
  pc::Fault fault;
  cuda::copy_to_host(device_, std::as_writable_bytes(std::span(&fault, 1)), record_.pointer());
  reset();
  return fault;
}

}  // namespace percuda::gpu
