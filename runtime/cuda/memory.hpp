#pragma once

#include <cstddef>
#include <span>

#include "runtime/cuda/handles.hpp"

namespace percuda::cuda {

// Device memory from the pool, of unspecified contents. No kernel may still be using it when it is destroyed.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  // Throws Code::Memory.
  DeviceBuffer(const Device& device, std::size_t bytes, Purpose purpose = Purpose::Data);
  DeviceBuffer(DeviceBuffer&& other) noexcept { swap(other); }
  DeviceBuffer& operator=(DeviceBuffer other) noexcept {
    swap(other);
    return *this;
  }
  ~DeviceBuffer();

  DevicePointer pointer() const { return pointer_; }

 private:
  void swap(DeviceBuffer& other) noexcept;

  const Device* device_ = nullptr;
  DevicePointer pointer_{};
  std::size_t capacity_ = 0;
  Purpose purpose_ = Purpose::Data;
};

// Zeroed, pinned host memory that a running kernel can read and write. It takes about a millisecond to make,
// so keep it. A forked child does not inherit the pages: there, `host` throws Code::Fork.
class MappedBuffer {
 public:
  // Throws Code::Memory.
  MappedBuffer(const Device& device, std::size_t bytes);
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;
  ~MappedBuffer();

  std::span<std::byte> host() const;
  DevicePointer pointer() const { return pointer_; }

 private:
  const Device& device_;
  std::span<std::byte> host_;
  DevicePointer pointer_{};
};

// These run on the default stream and wait for it, so afterwards a kernel on any stream sees their result.
void copy_to_device(const Device& device, DevicePointer target, std::span<const std::byte> source);
void copy_to_host(const Device& device, std::span<std::byte> target, DevicePointer source);
void copy_on_device(const Device& device, DevicePointer target, DevicePointer source, std::size_t bytes);
void fill(const Device& device, DevicePointer target, std::byte value, std::size_t bytes);

// These do not wait: they are ordered only with what follows on the stream.
void enqueue_copy_on_device(const Device& device, DevicePointer target, DevicePointer source,
                            std::size_t bytes, Stream stream);
void enqueue_fill(const Device& device, DevicePointer target, std::byte value, std::size_t bytes,
                  Stream stream);

}  // namespace percuda::cuda
