#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "runtime/cuda/driver.hpp"
#include "runtime/devices/device.hpp"

namespace percuda::cuda {

class Allocations;
class Staging;

using devices::DeviceProperties;
using devices::DeviceRates;

// These two start CUDA, but make no context.
int device_count();
DeviceProperties describe_device(int ordinal);

// A GPU with its primary context, which is the one that the CUDA runtime uses.
class Device final : public devices::Device {
 public:
  // Throws Code::Unavailable or Code::Fork. It is quick after the first time. After a reset it gives a new
  // one.
  static Device& get(int ordinal);

  DeviceRates rates() const override;
  bool is_after_fork() const override { return stage() == Stage::Forked; }
  void refuse_after_fork() const override { driver(); }
  bool was_reset() const override;

  std::optional<DevicePointer> allocate(std::size_t bytes) const override;
  void release(DevicePointer start) const noexcept override;
  std::size_t free_bytes() const override;
  bool holds(DevicePointer pointer) const override;
  std::unique_ptr<devices::MappedBuffer> map(std::size_t bytes) const override;

  void copy_to_device(DevicePointer target, std::span<const std::byte> source) const override;
  void copy_to_host(std::span<std::byte> target, DevicePointer source) const override;
  void enqueue_copy_on_device(DevicePointer target, DevicePointer source, std::size_t bytes,
                              Stream stream) const override;
  void enqueue_fill(DevicePointer target, std::byte value, std::size_t bytes, Stream stream) const override;

  void synchronize(Stream stream) const override;
  bool is_idle(Stream stream) const override;
  std::unique_ptr<devices::Event> make_event() const override;
  std::unique_ptr<devices::Module> build(const devices::Source& source) const override;

  Allocations& allocations() const { return *allocations_; }
  Staging& staging() const { return *staging_; }

 private:
  friend class ContextScope;
  explicit Device(int ordinal);
  ~Device() override;

  api::Context context_{};
  unsigned long long context_id_ = 0;  // The handle stays the same after a reset, but this does not.
  std::unique_ptr<Allocations> allocations_;
  std::unique_ptr<Staging> staging_;
};

// Makes a device's context current in this thread, and then puts the caller's back. Every wrapper in this
// folder opens its own; one around several calls only saves the switches. Throws Code::Fork, and
// Code::Device after a reset.
class ContextScope {
 public:
  explicit ContextScope(const Device& device);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

  const api::Driver* operator->() const { return &driver_; }

 private:
  const api::Driver& driver_;
  api::Context previous_{};
  bool restores_ = false;
};

// For destructors. In a forked child the resource is the parent's, and is left alone. Errors are dropped:
// they mean that the context has failed or the process is ending, and either has released it already.
template <class Release>
void release_in_context(const Device& device, Release release) noexcept {
  if (stage() == Stage::Forked) return;
  try {
    release(ContextScope(device));
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace percuda::cuda
