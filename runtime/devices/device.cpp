#include "runtime/devices/device.hpp"

#include <utility>

#include "src/support/diagnostic.hpp"

namespace percuda::devices {
namespace {

// The pool leaves most of a card to other libraries and processes. The host's memory has still more users.
std::size_t most_bytes_at_rest(const DeviceProperties& properties) {
  return properties.memory_bytes / (properties.shares_host_memory ? 32 : 4);
}

}  // namespace

Device::Device(int ordinal, DeviceProperties properties)
    : ordinal_(ordinal), properties_(std::move(properties)), pool_(*this, most_bytes_at_rest(properties_)) {}

void Device::copy_on_device(DevicePointer target, DevicePointer source, std::size_t bytes) const {
  if (bytes == 0) return;
  enqueue_copy_on_device(target, source, bytes, Stream::Default);
  synchronize(Stream::Default);
}

void refuse_doubles(const Device& device, Span where) {
  fail(Code::NotSupported, where,
       "this needs doubles, and " + device.properties().name + " runs only integers and single precision",
       "give the kernel `precision => 'single'`, or use another device or engine");
}

void Device::fill(DevicePointer target, std::byte value, std::size_t bytes) const {
  enqueue_fill(target, value, bytes, Stream::Default);
  synchronize(Stream::Default);
}

}  // namespace percuda::devices
