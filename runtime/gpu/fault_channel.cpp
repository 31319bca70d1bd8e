#include "runtime/gpu/fault_channel.hpp"

#include <span>

namespace percuda::gpu {

FaultChannel::FaultChannel(const devices::Device& device)
    : device_(device), mapped_(device.map(sizeof(pc::Signals))), record_(device, sizeof(pc::Fault)) {
  reset();
}

void FaultChannel::reset() {
  const pc::Fault clean{.signals = static_cast<pc::u64>(mapped_->pointer()),
                        .board = static_cast<pc::u64>(board_.pointer()),
                        .log = static_cast<pc::u64>(log_.pointer())};
  device_.copy_to_device(record_.pointer(), std::as_bytes(std::span(&clean, 1)));
  signals().raised = 0;
}

devices::DevicePointer FaultChannel::board(std::size_t bytes) {
  if (board_.pointer() == devices::DevicePointer{}) {
    board_ = devices::DeviceBuffer(device_, bytes);
    device_.fill(board_.pointer(), std::byte{0}, bytes);
    reset();
  }
  return board_.pointer();
}

devices::DevicePointer FaultChannel::fresh_log() {
  const pc::Log empty;
  if (log_.pointer() == devices::DevicePointer{}) {
    log_ = devices::DeviceBuffer(device_, sizeof empty + pc::Log::most_words * sizeof(pc::u64));
    reset();
  }
  device_.copy_to_device(log_.pointer(), std::as_bytes(std::span(&empty, 1)));
  return log_.pointer();
}

std::optional<pc::Fault> FaultChannel::take_fault() {
  if (signals().stop != 0) {
    signals().stop = 0;
    reset();
  }
  // OpenCL does not promise that the host sees the flag.
  if (signals().raised == 0 && device_.properties().api == devices::Api::Cuda) return std::nullopt;
  pc::Fault fault;
  device_.copy_to_host(std::as_writable_bytes(std::span(&fault, 1)), record_.pointer());
  if (fault.cell == pc::Fault{}.cell) return std::nullopt;
  reset();
  return fault;
}

}  // namespace percuda::gpu
