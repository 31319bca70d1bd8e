#include "runtime/cuda/allocations.hpp"

#include <fmt/core.h>

#include <cstdint>

#include "runtime/cuda/device.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cuda {
namespace {

std::uint64_t number_of(DevicePointer pointer) { return static_cast<std::uint64_t>(pointer); }

}  // namespace

DevicePointer Allocations::allocate(std::size_t bytes) {
  if (bytes == 0) return {};
  const DevicePointer start = device_.pool().allocate_apart(bytes);
  const std::scoped_lock lock(mutex_);
  sizes_[start] = bytes;
  return start;
}

void Allocations::free(DevicePointer start) {
  if (start == DevicePointer{}) return;
  const ContextScope in(device_);
  if (const std::scoped_lock lock(mutex_); sizes_.erase(start) > 0) {
    return check(in->memory_free(start), "free GPU memory");
  }
  fail(Code::Argument,
       fmt::format("cannot free {:#x}: {}", number_of(start),
                   room_from(start) > 0
                       ? "it lies inside an allocation or an array, and is not an address that was handed out"
                       : "it was freed already, or never allocated"));
}

void Allocations::check_room(DevicePointer first, std::size_t bytes, std::string_view role) const {
  const std::size_t room = room_from(first);
  if (room == 0) {
    fail(Code::Argument,
         fmt::format("the {}, {:#x}, is not memory of GPU {}: it was freed, or never allocated", role,
                     number_of(first), device_.ordinal()));
  }
  if (bytes > room) {
    fail(Code::Argument,
         fmt::format("cannot transfer {} bytes: the {} on the GPU has only {}", bytes, role, room));
  }
}

std::size_t Allocations::room_from(DevicePointer first) const {
  const ContextScope in(device_);
  DevicePointer start{};
  std::size_t bytes = 0;
  const api::Result result = in->memory_range(&start, &bytes, first);
  if (result == api::Result::NotFound || result == api::Result::InvalidValue) return 0;
  check(result, "look up a device pointer");
  // The driver may have rounded the size up.
  const std::scoped_lock lock(mutex_);
  if (const auto ours = sizes_.find(start); ours != sizes_.end()) bytes = ours->second;
  return first < start + bytes ? number_of(start + bytes) - number_of(first) : 0;
}

}  // namespace percuda::cuda
