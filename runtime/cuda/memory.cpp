#include "runtime/cuda/memory.hpp"

#include <algorithm>

#include "runtime/cuda/staging.hpp"

namespace percuda::cuda {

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

std::unique_ptr<devices::MappedBuffer> Device::map(std::size_t bytes) const {
  return std::make_unique<MappedBuffer>(*this, bytes);
}

std::optional<DevicePointer> Device::allocate(std::size_t bytes) const {
  DevicePointer pointer{};
  const api::Result result = ContextScope(*this)->memory_allocate(&pointer, bytes);
  if (result == api::Result::OutOfMemory) return std::nullopt;
  check(result, "allocate GPU memory");
  return pointer;
}

void Device::release(DevicePointer start) const noexcept {
  release_in_context(*this, [&](const ContextScope& in) { in->memory_free(start); });
}

void Device::copy_to_device(DevicePointer target, std::span<const std::byte> source) const {
  const ContextScope in(*this);
  if (source.empty() || staging().try_upload(target, source)) return;
  check(in->copy_to_device(target, source.data(), source.size(), Stream::Default), "copy to the GPU");
  synchronize(Stream::Default);
}

void Device::copy_to_host(std::span<std::byte> target, DevicePointer source) const {
  const ContextScope in(*this);
  if (target.empty() || staging().try_download(target, source)) return;
  check(in->copy_to_host(target.data(), source, target.size(), Stream::Default), "copy from the GPU");
  synchronize(Stream::Default);
}

void Device::enqueue_copy_on_device(DevicePointer target, DevicePointer source, std::size_t bytes,
                                    Stream stream) const {
  check(ContextScope(*this)->copy_on_device(target, source, bytes, stream), "copy on the GPU");
}

void Device::enqueue_fill(DevicePointer target, std::byte value, std::size_t bytes, Stream stream) const {
  if (bytes == 0) return;
  check(ContextScope(*this)->fill(target, std::to_integer<unsigned char>(value), bytes, stream),
        "fill GPU memory");
}

}  // namespace percuda::cuda
