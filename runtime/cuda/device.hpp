#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "runtime/cuda/driver.hpp"

namespace percuda::cuda {

class Allocations;
class MemoryPool;
class ResidentCode;
class Staging;

struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

struct DeviceProperties {
  std::string name;
  int architecture = 0;  // 90 for sm_90.
  std::size_t memory_bytes = 0;
  int multiprocessors = 0;
  int max_threads_per_block = 0;
  Dim3 max_grid;
  int shared_bytes_per_multiprocessor = 0;
  int most_shared_bytes_per_block = 0;
  bool has_watchdog = false;  // It kills a launch that takes seconds.
};

// The most that a card can do in a second.
struct DeviceRates {
  double bytes = 0;
  double float_operations = 0;  // A fused multiply-add is one.
  double double_operations = 0;
};

// These two start CUDA, but make no context.
int device_count();
DeviceProperties describe_device(int ordinal);
// Apart from the properties, because the driver takes milliseconds to read the clocks.
DeviceRates rates_of_device(int ordinal);

// A GPU with its primary context, which is the one that the CUDA runtime uses. It is never destroyed, so what
// refers to it may live until the process ends. Threads may share it.
class Device {
 public:
  // Throws Code::Unavailable or Code::Fork. It is quick after the first time. After a reset it gives a new
  // one.
  static Device& get(int ordinal);

  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  int ordinal() const { return ordinal_; }
  const DeviceProperties& properties() const { return properties_; }
  // Whether the program has destroyed the context, as cudaDeviceReset does. All that was in it is then gone,
  // and its addresses may be someone else's.
  bool was_reset() const;
  // As the driver counts them: what rests in the pool is not free.
  std::size_t free_bytes() const;
  // Whether the driver knows this as an address in this device's memory.
  bool holds(DevicePointer pointer) const;

  MemoryPool& pool() const { return *pool_; }
  Allocations& allocations() const { return *allocations_; }
  Staging& staging() const { return *staging_; }
  ResidentCode& resident_code() const { return *resident_code_; }

 private:
  friend class ContextScope;

  explicit Device(int ordinal);
  ~Device();

  int ordinal_;
  DeviceProperties properties_;
  api::Context context_{};
  unsigned long long context_id_ = 0;  // The handle stays the same after a reset, but this does not.
  std::unique_ptr<MemoryPool> pool_;
  std::unique_ptr<Allocations> allocations_;
  std::unique_ptr<Staging> staging_;
  std::unique_ptr<ResidentCode> resident_code_;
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
