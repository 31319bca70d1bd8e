#include "runtime/cuda/memory.hpp"

#include <algorithm>
#include <utility>

#include "runtime/cuda/device.hpp"
#include "runtime/cuda/pool.hpp"
#include "runtime/cuda/staging.hpp"
#include "runtime/cuda/stream.hpp"

namespace percuda::cuda {

DeviceBuffer::DeviceBuffer(const Device& device, std::size_t bytes, Purpose purpose)
    : device_(&device), purpose_(purpose) {
  const MemoryPool::Block block = device.pool().take(bytes, purpose);
  pointer_ = block.pointer;
  capacity_ = block.bytes;
}

DeviceBuffer::~DeviceBuffer() {
  if (device_) device_->pool().give_back({pointer_, capacity_, purpose_});
}

void DeviceBuffer::swap(DeviceBuffer& other) noexcept {
  std::swap(device_, other.device_);
  std::swap(pointer_, other.pointer_);
  std::swap(capacity_, other.capacity_);
  std::swap(purpose_, other.purpose_);
}

MappedBuffer::MappedBuffer(const Device& device, std::size_t bytes) : device_(device) {
  const ContextScope in(device);
  void* start = nullptr;
  check(in->pinned_allocate(&start, bytes, api::host_memory_mapped), "pin host memory");
  if (const api::Result result = in->pinned_address(&pointer_, start, 0); result != api::Result::Success) {
    in->pinned_free(start);
    fail_in_driver(result, "map host memory");
  }
  host_ = {static_cast<std::byte*>(start), bytes};
  std::ranges::fill(host_, std::byte{0});
}

MappedBuffer::~MappedBuffer() {
  release_in_context(device_, [&](const ContextScope& in) { in->pinned_free(host_.data()); });
}

std::span<std::byte> MappedBuffer::host() const {
  driver();
  return host_;
}

void copy_to_device(const Device& device, DevicePointer target, std::span<const std::byte> source) {
  const ContextScope in(device);
  if (source.empty() || device.staging().try_upload(target, source)) return;
  check(in->copy_to_device(target, source.data(), source.size(), Stream::Default), "copy to the GPU");
  synchronize(device, Stream::Default);
}

void copy_to_host(const Device& device, std::span<std::byte> target, DevicePointer source) {
  const ContextScope in(device);
  if (target.empty() || device.staging().try_download(target, source)) return;
  check(in->copy_to_host(target.data(), source, target.size(), Stream::Default), "copy from the GPU");
  synchronize(device, Stream::Default);
}

void copy_on_device(const Device& device, DevicePointer target, DevicePointer source, std::size_t bytes) {
  if (bytes == 0) return;
  enqueue_copy_on_device(device, target, source, bytes, Stream::Default);
  synchronize(device, Stream::Default);
}

void enqueue_copy_on_device(const Device& device, DevicePointer target, DevicePointer source,
                            std::size_t bytes, Stream stream) {
  check(ContextScope(device)->copy_on_device(target, source, bytes, stream), "copy on the GPU");
}

void fill(const Device& device, DevicePointer target, std::byte value, std::size_t bytes) {
  enqueue_fill(device, target, value, bytes, Stream::Default);
  synchronize(device, Stream::Default);
}

void enqueue_fill(const Device& device, DevicePointer target, std::byte value, std::size_t bytes,
                  Stream stream) {
  if (bytes == 0) return;
  check(ContextScope(device)->fill(target, std::to_integer<unsigned char>(value), bytes, stream),
        "fill GPU memory");
}

}  // namespace percuda::cuda
