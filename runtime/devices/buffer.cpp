#include "runtime/devices/buffer.hpp"

#include <utility>

#include "runtime/devices/device.hpp"

namespace percuda::devices {

DeviceBuffer::DeviceBuffer(const Device& device, std::size_t bytes, Purpose purpose)
    : device_(&device), purpose_(purpose) {
  const MemoryPool::Block block = device.pool().take(bytes, purpose);
  pointer_ = block.pointer;
  capacity_ = block.bytes;
}

std::optional<DeviceBuffer> DeviceBuffer::over(const Device& device, std::span<std::byte> memory) {
  const std::optional<DevicePointer> pointer = device.adopt(memory);
  if (!pointer) return std::nullopt;
  DeviceBuffer buffer;
  buffer.device_ = &device;
  buffer.pointer_ = *pointer;
  return buffer;
}

DeviceBuffer::~DeviceBuffer() {
  if (is_host_memory()) {
    device_->release(pointer_);
  } else if (device_) {
    device_->pool().give_back({pointer_, capacity_, purpose_});
  }
}

void DeviceBuffer::swap(DeviceBuffer& other) noexcept {
  std::swap(device_, other.device_);
  std::swap(pointer_, other.pointer_);
  std::swap(capacity_, other.capacity_);
  std::swap(purpose_, other.purpose_);
}

}  // namespace percuda::devices
