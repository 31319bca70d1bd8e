#pragma once

#include <map>
#include <mutex>

#include "runtime/opencl/platforms.hpp"

namespace percuda::opencl {

using devices::DevicePointer;
using devices::Stream;

// One device, with a context and an in-order queue of its own. OpenCL has buffers and no addresses, so each
// buffer gets a range of addresses that only this class understands.
class Device final : public devices::Device {
 public:
  struct Place {
    cl_mem buffer = nullptr;  // Null for a null pointer.
    std::size_t offset = 0;
    std::byte* on_host = nullptr;  // If the buffer is the host's memory.
  };

  Device(int ordinal, const Listed& listed);

  const Listed& listed() const { return listed_; }
  cl_context context() const { return context_; }
  cl_command_queue queue() const { return queue_; }
  Place place_of(DevicePointer pointer) const;
  // Takes a buffer over, until `release`.
  DevicePointer add_buffer(cl_mem buffer, std::size_t bytes, std::byte* on_host = nullptr) const;
  // Takes over the event of a kernel that has just been queued.
  void note_launch(cl_event end) const;

  devices::DeviceRates rates() const override { return listed_.rates; }
  bool is_after_fork() const override { return has_forked(); }
  void refuse_after_fork() const override { cl(); }

  std::optional<DevicePointer> allocate(std::size_t bytes) const override;
  std::optional<DevicePointer> adopt(std::span<std::byte> memory) const override;
  void release(DevicePointer start) const noexcept override;
  std::size_t free_bytes() const override;
  bool holds(DevicePointer pointer) const override { return place_of(pointer).buffer != nullptr; }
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

 private:
  struct Buffer {
    Owned<cl_mem, &Library::release_buffer> handle;
    std::size_t bytes;
    std::byte* on_host;
  };

  void hand_over(const Place& place, std::size_t bytes, cl_map_flags access) const;

  const Listed& listed_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;

  mutable std::mutex mutex_;
  mutable std::map<DevicePointer, Buffer> buffers_;  // By their first addresses.
  mutable Owned<cl_event, &Library::release_event> last_launch_;
};

}  // namespace percuda::opencl
