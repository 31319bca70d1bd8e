// GPU memory that the caller manages.

#include <bit>
#include <cstddef>

#include "runtime/api/boundary.hpp"
#include "runtime/cuda/allocations.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/stream.hpp"

namespace percuda::api {
namespace {

void transfer(const cuda::Device& device, percuda_direction direction, void* target, const void* source,
              std::size_t size) {
  const auto device_target = std::bit_cast<cuda::DevicePointer>(target);
  const auto device_source = std::bit_cast<cuda::DevicePointer>(source);
  if (direction != PERCUDA_TO_HOST) device.allocations().check_room(device_target, size, "target");
  if (direction != PERCUDA_TO_DEVICE) device.allocations().check_room(device_source, size, "source");
  if (direction == PERCUDA_TO_DEVICE) {
    device.copy_to_device(device_target, {&required(static_cast<const std::byte*>(source), "source"), size});
  } else if (direction == PERCUDA_TO_HOST) {
    device.copy_to_host({&required(static_cast<std::byte*>(target), "target"), size}, device_source);
  } else if (device_target != device_source) {
    // CUDA does not define such a copy.
    if (device_target < device_source + size && device_source < device_target + size)
      refuse("target", "overlaps `source`");
    device.copy_on_device(device_target, device_source, size);
  }
}

}  // namespace
}  // namespace percuda::api

using namespace percuda;

percuda_status percuda_device_allocate(int device, size_t size, void** memory, percuda_error** error) {
  return api::guarded(error, [&] {
    void*& result = api::required(memory, "memory");
    result = std::bit_cast<void*>(cuda::Device::get(device).allocations().allocate(size));
  });
}

percuda_status percuda_device_free(int device, void* memory, percuda_error** error) {
  return api::guarded(error, [&] {
    if (memory) cuda::Device::get(device).allocations().free(std::bit_cast<cuda::DevicePointer>(memory));
  });
}

percuda_status percuda_device_copy(int device, percuda_direction direction, void* target, const void* source,
                                   size_t size, percuda_error** error) {
  return api::guarded(error, [&] {
    if (direction < PERCUDA_TO_DEVICE || direction > PERCUDA_ON_DEVICE)
      api::refuse("direction", "is not a percuda_direction");
    if (size > 0) api::transfer(cuda::Device::get(device), direction, target, source, size);
  });
}

percuda_status percuda_device_wait(int device, percuda_error** error) {
  return api::guarded(error, [&] { cuda::Device::get(device).synchronize(cuda::Stream::Default); });
}
