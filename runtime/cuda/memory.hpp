#pragma once

#include <cstddef>
#include <span>

#include "runtime/cuda/device.hpp"

namespace percuda::cuda {

// Pinned host memory.
class MappedBuffer final : public devices::MappedBuffer {
 public:
  // Throws Code::Memory.
  MappedBuffer(const Device& device, std::size_t bytes);
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;
  ~MappedBuffer() override;

  std::span<std::byte> host() const override;
  DevicePointer pointer() const override { return pointer_; }

 private:
  const Device& device_;
  std::span<std::byte> host_;
  DevicePointer pointer_{};
};

}  // namespace percuda::cuda
