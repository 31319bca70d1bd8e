#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "runtime/devices/handles.hpp"

namespace percuda::devices {

// Device memory from the pool, of unspecified contents. No kernel may still be using it when it is destroyed.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  // Throws Code::Memory.
  DeviceBuffer(const Device& device, std::size_t bytes, Purpose purpose = Purpose::Data);
  // The host's memory itself, which must outlive the buffer. Nothing if the device cannot work in it.
  static std::optional<DeviceBuffer> over(const Device& device, std::span<std::byte> memory);
  DeviceBuffer(DeviceBuffer&& other) noexcept { swap(other); }
  DeviceBuffer& operator=(DeviceBuffer other) noexcept {
    swap(other);
    return *this;
  }
  ~DeviceBuffer();

  DevicePointer pointer() const { return pointer_; }
  bool is_host_memory() const { return device_ && capacity_ == 0; }

 private:
  void swap(DeviceBuffer& other) noexcept;

  const Device* device_ = nullptr;
  DevicePointer pointer_{};
  std::size_t capacity_ = 0;  // Of the pool's block.
  Purpose purpose_ = Purpose::Data;
};

}  // namespace percuda::devices
