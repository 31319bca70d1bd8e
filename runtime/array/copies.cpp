#include "runtime/array/copies.hpp"

#include <algorithm>

#include "runtime/devices/device.hpp"

namespace percuda::runtime {

void Copies::borrow(std::byte* elements) {
  home_ = Home::Host;
  all_zeros_ = false;
  host_ = elements;
  host_valid_ = true;
}

void Copies::borrow(devices::Device& device, devices::DevicePointer elements) {
  home_ = Home::FirstDevice;
  all_zeros_ = false;
  devices_.push_back({.device = &device, .pointer = elements, .valid = true});
}

std::byte* Copies::host_address() {
  if (!host_) {
    host_buffer_ =
        HostBuffer(bytes_, all_zeros_ ? HostBuffer::Contents::Zeros : HostBuffer::Contents::Anything);
    host_ = host_buffer_.data();
  }
  return host_;
}

std::span<std::byte> Copies::on_host(Access access) {
  host_address();
  if (access != Access::Read || (!host_valid_ && !all_zeros_)) ++host_changes_;
  if (!host_valid_ && !all_zeros_ && access != Access::Overwrite) {
    const OnDevice& source = *valid_on_a_device();
    source.device->copy_to_host({host_, bytes_}, source.pointer);
  }
  if (access != Access::Read) {
    wait_for_sharers();
    invalidate_all();
  }
  host_valid_ = true;
  return {host_, bytes_};
}

devices::DevicePointer Copies::on_device(devices::Device& device, Access access) {
  device.refuse_after_fork();  // A forked child must not take its parent's copy for the valid one.
  OnDevice& place = place_on(device);
  if (!place.valid && access != Access::Overwrite) {
    if (all_zeros_ && !place.buffer.is_host_memory()) {
      device.fill(place.pointer, std::byte{0}, bytes_);
    } else {
      device.copy_to_device(place.pointer, on_host(Access::Read));
    }
  }
  if (access != Access::Read) {
    if (place.buffer.is_host_memory()) ++host_changes_;
    invalidate_all();
  }
  place.valid = true;
  return place.pointer;
}

void Copies::bring_home() {
  if (home_ == Home::Host) on_host(Access::Write);
  if (home_ == Home::FirstDevice) on_device(*devices_.front().device, Access::Write);
}

void Copies::revert_to_host() {
  all_zeros_ = host_ == nullptr;
  on_host(Access::Overwrite);
}

void Copies::duplicate_into(Copies& target) {
  if (all_zeros_) return;
  if (devices::Device* device = resident_device()) {
    device->copy_on_device(target.on_device(*device, Access::Overwrite), place_on(*device).pointer, bytes_);
  } else {
    target.invalidate_all();  // So that its memory is not cleared first.
    copy_bytes(on_host(Access::Read), target.on_host(Access::Overwrite).data());
  }
}

devices::Device* Copies::resident_device() const {
  const OnDevice* place = valid_on_a_device();
  return place && place->device->is_usable() ? place->device : nullptr;
}

bool Copies::has_memory_on(const devices::Device& device) const {
  return std::ranges::find(devices_, &device, &OnDevice::device) != devices_.end();
}

bool Copies::share_memory_with(const Copies& other) const {
  const auto meet = [&](auto mine, auto theirs) {
    return mine < theirs + other.bytes_ && theirs < mine + bytes_;
  };
  if (host_ && other.host_ && meet(host_, other.host_)) return true;
  // All devices share one address space.
  return std::ranges::any_of(devices_, [&](const OnDevice& mine) {
    return std::ranges::any_of(other.devices_, [&](const OnDevice& theirs) {
      return meet(mine.pointer, theirs.pointer) && !mine.device->was_reset() && !theirs.device->was_reset();
    });
  });
}

Copies::OnDevice& Copies::place_on(devices::Device& device) {
  const auto found = std::ranges::find(devices_, &device, &OnDevice::device);
  if (found != devices_.end()) return *found;
  std::optional<devices::DeviceBuffer> shared;
  if (device.properties().shares_host_memory)
    shared = devices::DeviceBuffer::over(device, {host_address(), bytes_});
  OnDevice place{.device = &device,
                 .buffer = shared ? std::move(*shared) : devices::DeviceBuffer(device, bytes_, purpose_)};
  place.pointer = place.buffer.pointer();
  place.valid = place.buffer.is_host_memory() && is_valid_on_host();
  return devices_.emplace_back(std::move(place));
}

const Copies::OnDevice* Copies::valid_on_a_device() const {
  const OnDevice* found = nullptr;
  for (const OnDevice& place : devices_) {
    // One that was lost to a reset serves only to say so.
    if (place.valid && (!found || found->device->was_reset())) found = &place;
  }
  return found;
}

// A kernel that nobody has waited for may still be reading the host's memory.
void Copies::wait_for_sharers() const {
  for (const OnDevice& place : devices_) {
    if (place.valid && place.buffer.is_host_memory() && place.device->is_usable())
      place.device->synchronize(devices::Stream::Default);
  }
}

void Copies::invalidate_all() {
  all_zeros_ = false;
  host_valid_ = false;
  for (OnDevice& place : devices_) place.valid = false;
}

}  // namespace percuda::runtime
