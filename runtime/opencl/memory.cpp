#include <algorithm>
#include <atomic>

#include "runtime/opencl/device.hpp"

namespace percuda::opencl {
namespace {

constexpr std::string_view uploading = "copy to the OpenCL device";
constexpr std::string_view downloading = "copy from the OpenCL device";

// Far above any real address. They are never used twice.
DevicePointer fresh_addresses(std::size_t bytes) {
  constexpr std::uint64_t page = 4096;
  static constinit std::atomic<std::uint64_t> next = std::uint64_t{1} << 62;
  return DevicePointer{next.fetch_add((bytes / page + 1) * page)};
}

// Other drivers keep a buffer on the host if the host allocates it. NVIDIA's has to be told.
cl_mem buffer_on_host(const Device& device, std::size_t bytes, cl_int& status) {
  using Create = cl_mem(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  constexpr cl_bitfield stays_on_host = 1;
  auto* const create =
      device.properties().architecture == 0
          ? nullptr
          : reinterpret_cast<Create*>(cl().extension(device.listed().platform, "clCreateBufferNV"));
  return create ? create(device.context(), CL_MEM_READ_WRITE, stays_on_host, bytes, nullptr, &status)
                : cl().create_buffer(device.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes,
                                     nullptr, &status);
}

// OpenCL 1.2 does not promise that a running kernel sees what the host writes here. One that does not is
// only stopped later, between two launches.
class Mapping final : public devices::MappedBuffer {
 public:
  Mapping(const Device& device, std::size_t bytes) : device_(device) {
    cl_int status = CL_SUCCESS;
    buffer_ = buffer_on_host(device, bytes, status);
    check(status, "map host memory");
    pointer_ = device.add_buffer(buffer_, bytes);
    void* const start = cl().map(device.queue(), buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                 nullptr, nullptr, &status);
    if (status != CL_SUCCESS) device.release(pointer_);
    check(status, "map host memory");
    host_ = {static_cast<std::byte*>(start), bytes};
    std::ranges::fill(host_, std::byte{0});
    // For a driver that keeps a copy of its own.
    device.fill(pointer_, std::byte{0}, bytes);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  ~Mapping() override {
    if (!has_forked()) cl().unmap(device_.queue(), buffer_, host_.data(), 0, nullptr, nullptr);
    device_.release(pointer_);
  }

  std::span<std::byte> host() const override {
    device_.refuse_after_fork();
    return host_;
  }

  DevicePointer pointer() const override { return pointer_; }

 private:
  const Device& device_;
  cl_mem buffer_ = nullptr;
  DevicePointer pointer_{};
  std::span<std::byte> host_;
};

}  // namespace

Device::Place Device::place_of(DevicePointer pointer) const {
  refuse_after_fork();  // Before it can meet a lock that another thread held.
  const std::scoped_lock lock(mutex_);
  const auto next = buffers_.upper_bound(pointer);
  if (next == buffers_.begin()) return {};
  const auto& [start, buffer] = *std::prev(next);
  const std::size_t offset = static_cast<std::uint64_t>(pointer) - static_cast<std::uint64_t>(start);
  if (offset > buffer.bytes) return {};
  return {buffer.handle.get(), offset, buffer.on_host ? buffer.on_host + offset : nullptr};
}

DevicePointer Device::add_buffer(cl_mem buffer, std::size_t bytes, std::byte* on_host) const {
  Buffer added{decltype(Buffer::handle)(buffer), bytes, on_host};
  const std::scoped_lock lock(mutex_);
  return buffers_.emplace(fresh_addresses(bytes), std::move(added)).first->first;
}

// A driver may put off allocating until the first use, so the test comes now, while the pool can make room.
std::optional<DevicePointer> Device::allocate(std::size_t bytes) const {
  if (bytes > free_bytes()) return std::nullopt;
  cl_mem buffer = cl().create_buffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  return buffer ? std::optional(add_buffer(buffer, bytes)) : std::nullopt;
}

std::optional<DevicePointer> Device::adopt(std::span<std::byte> memory) const {
  constexpr std::uintptr_t widest_access = 16;
  if (memory.empty() || reinterpret_cast<std::uintptr_t>(memory.data()) % widest_access != 0)
    return std::nullopt;
  cl_mem buffer = cl().create_buffer(context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, memory.size(),
                                     memory.data(), nullptr);
  return buffer ? std::optional(add_buffer(buffer, memory.size(), memory.data())) : std::nullopt;
}

void Device::release(DevicePointer start) const noexcept {
  if (has_forked()) return;
  if (place_of(start).on_host) cl().finish(queue_);
  const std::scoped_lock lock(mutex_);
  buffers_.erase(start);
}

// OpenCL does not say what others use.
std::size_t Device::free_bytes() const {
  refuse_after_fork();
  const std::scoped_lock lock(mutex_);
  std::size_t free = properties().memory_bytes;
  for (const auto& [start, buffer] : buffers_) free -= buffer.on_host ? 0 : std::min(buffer.bytes, free);
  return free;
}

std::unique_ptr<devices::MappedBuffer> Device::map(std::size_t bytes) const {
  return std::make_unique<Mapping>(*this, bytes);
}

// Mapping is how OpenCL learns that the host reads or has written a buffer in the host's own memory.
void Device::hand_over(const Place& place, std::size_t bytes, cl_map_flags access) const {
  const std::string_view action = access == CL_MAP_READ ? downloading : uploading;
  cl_int status = CL_SUCCESS;
  void* const start =
      cl().map(queue_, place.buffer, CL_FALSE, access, place.offset, bytes, 0, nullptr, nullptr, &status);
  check(status, action);
  check(cl().unmap(queue_, place.buffer, start, 0, nullptr, nullptr), action);
  if (access == CL_MAP_READ) synchronize(Stream::Default);
}

void Device::copy_to_device(DevicePointer target, std::span<const std::byte> source) const {
  const Place place = place_of(target);
  if (source.empty()) return;
  if (place.on_host == source.data()) return hand_over(place, source.size(), CL_MAP_WRITE_INVALIDATE_REGION);
  check(cl().write(queue_, place.buffer, CL_TRUE, place.offset, source.size(), source.data(), 0, nullptr,
                   nullptr),
        uploading);
}

void Device::copy_to_host(std::span<std::byte> target, DevicePointer source) const {
  const Place place = place_of(source);
  if (target.empty()) return;
  if (place.on_host == target.data()) return hand_over(place, target.size(), CL_MAP_READ);
  check(cl().read(queue_, place.buffer, CL_TRUE, place.offset, target.size(), target.data(), 0, nullptr,
                  nullptr),
        downloading);
}

void Device::enqueue_copy_on_device(DevicePointer target, DevicePointer source, std::size_t bytes,
                                    Stream /*stream*/) const {
  const Place from = place_of(source);
  const Place to = place_of(target);
  if (bytes == 0) return;
  check(cl().copy(queue_, from.buffer, to.buffer, from.offset, to.offset, bytes, 0, nullptr, nullptr),
        "copy on the OpenCL device");
}

void Device::enqueue_fill(DevicePointer target, std::byte value, std::size_t bytes, Stream /*stream*/) const {
  const Place place = place_of(target);
  if (bytes == 0) return;
  check(cl().fill(queue_, place.buffer, &value, 1, place.offset, bytes, 0, nullptr, nullptr),
        "fill memory on the OpenCL device");
}

}  // namespace percuda::opencl
