#pragma once

// What the engines ask of a device. runtime/cuda and runtime/opencl answer it.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runtime/devices/code.hpp"
#include "runtime/devices/handles.hpp"
#include "runtime/devices/pool.hpp"
#include "src/support/source.hpp"

namespace percuda::devices {

enum class Api { Cuda, OpenCl };

struct DeviceProperties {
  std::string name;
  int architecture = 0;  // 90 for sm_90. Zero if it is not NVIDIA's.
  std::size_t memory_bytes = 0;
  int multiprocessors = 0;
  int max_threads_per_block = 0;
  Dim3 max_grid;
  int shared_bytes_per_multiprocessor = 0;  // Zero if it is not known.
  int most_shared_bytes_per_block = 0;
  bool has_watchdog = false;  // It kills a launch that takes seconds.

  Api api = Api::Cuda;
  int subgroup_width = 32;
  // Subgroups of 32 shuffle and vote in hardware, and blocks that run at once may wait for each other.
  bool has_warps = true;
  bool has_doubles = true;
  bool shares_host_memory = false;
  bool is_processor = false;
};

// The most that a card can do in a second.
struct DeviceRates {
  double bytes = 0;
  double float_operations = 0;  // A fused multiply-add is one.
  double double_operations = 0;
  bool are_guesses = false;
};

// A point in a stream's work.
class Event {
 public:
  virtual ~Event() = default;

  virtual const Device& device() const = 0;
  virtual void record(Stream stream) = 0;
  // Returns at once if it was never recorded.
  virtual void wait() const = 0;
  virtual bool has_passed() const = 0;
  // By the clock of the device, which both are on. Waits for this event.
  virtual double seconds_since(const Event& earlier) const = 0;
};

// Zeroed host memory that a running kernel can read. With CUDA it can write there too. It takes about a
// millisecond to make, so keep it. A forked child does not inherit the pages: there, `host` throws
// Code::Fork.
class MappedBuffer {
 public:
  virtual ~MappedBuffer() = default;

  virtual std::span<std::byte> host() const = 0;
  virtual DevicePointer pointer() const = 0;
};

// It is never destroyed, so what refers to it may live until the process ends. Threads may share it. Its
// failures are Code::Memory, Code::Device and Code::Fork.
class Device {
 public:
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  // Among the devices of its API.
  int ordinal() const { return ordinal_; }
  const DeviceProperties& properties() const { return properties_; }
  // Apart from the properties, because a driver may take milliseconds to read the clocks.
  virtual DeviceRates rates() const = 0;

  // Whether this is a child of the process that opened it.
  virtual bool is_after_fork() const = 0;
  virtual void refuse_after_fork() const = 0;
  // Whether the program has destroyed the context, as cudaDeviceReset does. All that was in it is then gone,
  // and its addresses may be someone else's.
  virtual bool was_reset() const { return false; }
  bool is_usable() const { return !is_after_fork() && !was_reset(); }

  MemoryPool& pool() const { return pool_; }
  // Straight from the driver. Nothing if it has no room.
  virtual std::optional<DevicePointer> allocate(std::size_t bytes) const = 0;
  // Gives the host's memory an address here, if the device can work in it. Copies between the two then move
  // nothing, and only hand it over. It must be released before it is freed.
  virtual std::optional<DevicePointer> adopt(std::span<std::byte> /*memory*/) const { return std::nullopt; }
  virtual void release(DevicePointer start) const noexcept = 0;
  // As the driver counts them: what rests in the pool is not free.
  virtual std::size_t free_bytes() const = 0;
  // Whether this is an address in the device's memory.
  virtual bool holds(DevicePointer pointer) const = 0;
  virtual std::unique_ptr<MappedBuffer> map(std::size_t bytes) const = 0;

  // These run on the default stream and wait for it, so afterwards a kernel on any stream sees their result.
  virtual void copy_to_device(DevicePointer target, std::span<const std::byte> source) const = 0;
  virtual void copy_to_host(std::span<std::byte> target, DevicePointer source) const = 0;
  void copy_on_device(DevicePointer target, DevicePointer source, std::size_t bytes) const;
  void fill(DevicePointer target, std::byte value, std::size_t bytes) const;

  // These do not wait: they are ordered only with what follows on the stream.
  virtual void enqueue_copy_on_device(DevicePointer target, DevicePointer source, std::size_t bytes,
                                      Stream stream) const = 0;
  virtual void enqueue_fill(DevicePointer target, std::byte value, std::size_t bytes,
                            Stream stream) const = 0;

  // Both throw if something on the stream has failed.
  virtual void synchronize(Stream stream) const = 0;
  virtual bool is_idle(Stream stream) const = 0;
  virtual std::unique_ptr<Event> make_event() const = 0;

  // Compiles and loads it, through the disk cache.
  virtual std::unique_ptr<Module> build(const Source& source) const = 0;
  ResidentCode& resident_code() const { return resident_code_; }

 protected:
  Device(int ordinal, DeviceProperties properties);
  virtual ~Device() = default;

 private:
  int ordinal_;
  DeviceProperties properties_;
  mutable MemoryPool pool_;
  mutable ResidentCode resident_code_{*this};
};

// For a device that has none. Throws Code::NotSupported.
[[noreturn]] void refuse_doubles(const Device& device, Span where);

// Times, by the device's clock, the work that is put on a stream from now until `stop`.
class Stopwatch {
 public:
  Stopwatch(const Device& device, Stream stream)
      : stream_(stream), start_(device.make_event()), end_(device.make_event()) {
    start_->record(stream);
  }

  void stop() { end_->record(stream_); }
  // Waits for that work.
  double seconds() const { return end_->seconds_since(*start_); }

 private:
  Stream stream_;
  std::unique_ptr<Event> start_;
  std::unique_ptr<Event> end_;
};

}  // namespace percuda::devices
