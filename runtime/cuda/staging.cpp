#include "runtime/cuda/staging.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/cuda/device.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/stream.hpp"
#include "runtime/threads/threads.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cuda {
namespace {

// One core copies several times more slowly than the bus does.
void copy_on_all_threads(std::span<const std::byte> from, std::byte* to) {
  constexpr std::int64_t bytes_of_piece = 1 << 18;
  threads::for_each_chunk(std::ssize(from), bytes_of_piece,
                          [&](std::int64_t begin, std::int64_t end, int /*slot*/) {
                            std::memcpy(to + begin, &from[begin], end - begin);
                          });
}

}  // namespace

// The chunks of a copy, named by their offsets, take turns at the two halves.
struct Staging::Buffers {
  explicit Buffers(const Device& device)
      : memory(device, 2 * chunk_bytes), events{Event(device), Event(device)} {}

  std::span<std::byte> chunk(std::size_t offset, std::size_t total) const {
    return memory.host().subspan(offset % (2 * chunk_bytes), std::min(chunk_bytes, total - offset));
  }
  Event& transferred(std::size_t offset) { return events[offset / chunk_bytes % 2]; }

  MappedBuffer memory;
  std::array<Event, 2> events;
};

Staging::Staging(const Device& device) : device_(device) {}

Staging::~Staging() = default;

std::unique_lock<std::mutex> Staging::claim(std::size_t bytes) {
  if (bytes < least_bytes) return {};
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || buffers_) return lock;
  try {
    buffers_ = std::make_unique<Buffers>(device_);
  } catch (const Error&) {
    lock.unlock();
  }
  return lock;
}

bool Staging::try_upload(DevicePointer target, std::span<const std::byte> source) {
  const auto lock = claim(source.size());
  if (!lock) return false;
  const ContextScope in(device_);
  device_.synchronize(Stream::Default);  // Work that is queued there may still be writing the source.
  for (std::size_t offset = 0; offset < source.size(); offset += chunk_bytes) {
    const std::span<std::byte> chunk = buffers_->chunk(offset, source.size());
    buffers_->transferred(offset).wait();
    copy_on_all_threads(source.subspan(offset, chunk.size()), chunk.data());
    check(in->copy_to_device(target + offset, chunk.data(), chunk.size(), Stream::Default),
          "copy to the GPU");
    buffers_->transferred(offset).record(Stream::Default);
  }
  device_.synchronize(Stream::Default);
  return true;
}

bool Staging::try_download(std::span<std::byte> target, DevicePointer source) {
  const auto lock = claim(target.size());
  if (!lock) return false;
  const ContextScope in(device_);
  const auto request = [&](std::size_t offset) {
    const std::span<std::byte> chunk = buffers_->chunk(offset, target.size());
    check(in->copy_to_host(chunk.data(), source + offset, chunk.size(), Stream::Default),
          "copy from the GPU");
    buffers_->transferred(offset).record(Stream::Default);
  };
  request(0);
  for (std::size_t offset = 0; offset < target.size(); offset += chunk_bytes) {
    if (offset + chunk_bytes < target.size()) request(offset + chunk_bytes);
    const std::span<std::byte> chunk = buffers_->chunk(offset, target.size());
    buffers_->transferred(offset).wait();
    copy_on_all_threads(chunk, &target[offset]);
  }
  return true;
}

}  // namespace percuda::cuda
