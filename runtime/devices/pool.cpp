#include "runtime/devices/pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "runtime/devices/device.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::devices {
namespace {

constexpr std::size_t smallest_block = 512;
constexpr std::size_t device_page = std::size_t{2} << 20;

// Few sizes make reuse likely. Past a page, the driver rounds to pages anyway.
std::size_t block_size_for(std::size_t bytes) {
  if (bytes <= device_page) return std::bit_ceil(std::max(bytes, smallest_block));
  return (bytes + device_page - 1) / device_page * device_page;
}

[[noreturn]] void fail_out_of_memory(const Device& device, std::size_t bytes) {
  const auto mebibytes = [](std::size_t count) { return static_cast<double>(count) / (1 << 20); };
  fail(Code::Memory,
       fmt::format("out of GPU memory: {:.1f} MiB are needed, and GPU {} has {:.1f} MiB free of {:.1f}",
                   mebibytes(bytes), device.ordinal(), mebibytes(device.free_bytes()),
                   mebibytes(device.properties().memory_bytes)),
       "let go of arrays that are no longer needed, use a smaller type, or work in pieces");
}

}  // namespace

MemoryPool::Block MemoryPool::take(std::size_t bytes, Purpose purpose) {
  device_.refuse_after_fork();  // A forked child must not be given its parent's blocks.
  if (bytes > device_.properties().memory_bytes) fail_out_of_memory(device_, bytes);
  const std::size_t wanted = block_size_for(bytes);

  const std::scoped_lock lock(mutex_);
  const auto too_large = at_rest_.upper_bound(wanted + wanted / 4);
  const auto nearest = std::find_if(at_rest_.lower_bound(wanted), too_large, [&](const auto& resting) {
    return purpose == Purpose::Workspace || resting.second.purpose == Purpose::Data;
  });
  Block block;
  if (nearest != too_large) {
    block = nearest->second;
    usage_.bytes_at_rest -= block.bytes;
    at_rest_.erase(nearest);
  } else {
    block = allocate(wanted);
  }
  block.purpose = purpose;
  usage_.bytes_in_use += block.bytes;
  return block;
}

void MemoryPool::give_back(Block block) noexcept {
  if (device_.is_after_fork()) return;
  const std::scoped_lock lock(mutex_);
  usage_.bytes_in_use -= block.bytes;
  if (block.bytes <= most_bytes_at_rest_) {
    // The newest block is the likeliest to be wanted again, so the others make room for it.
    free_largest_until(most_bytes_at_rest_ - block.bytes);
    try {
      at_rest_.emplace(block.bytes, block);
      usage_.bytes_at_rest += block.bytes;
      return;
    } catch (const std::bad_alloc&) {
      // With no room on the host to note the block, it goes back to the driver.
    }
  }
  device_.release(block.pointer);
}

DevicePointer MemoryPool::allocate_apart(std::size_t bytes) {
  device_.refuse_after_fork();
  const std::scoped_lock lock(mutex_);
  return allocate(bytes).pointer;
}

bool MemoryPool::has_room_for(std::size_t bytes) const {
  // The driver is slow to answer, so it is asked only when it would be asked for memory too.
  const std::size_t at_rest = usage().bytes_at_rest;
  return bytes <= at_rest || bytes - at_rest <= device_.free_bytes();
}

void MemoryPool::trim() {
  const std::scoped_lock lock(mutex_);
  free_largest_until(0);
}

MemoryPool::Usage MemoryPool::usage() const {
  const std::scoped_lock lock(mutex_);
  return usage_;
}

MemoryPool::Block MemoryPool::allocate(std::size_t bytes) {
  std::optional<DevicePointer> pointer = device_.allocate(bytes);
  if (!pointer) {
    free_largest_until(0);
    pointer = device_.allocate(bytes);
  }
  if (!pointer) fail_out_of_memory(device_, bytes);
  return {*pointer, bytes};
}

void MemoryPool::free_largest_until(std::size_t bytes_at_rest) noexcept {
  while (usage_.bytes_at_rest > bytes_at_rest) {
    const auto largest = at_rest_.extract(std::prev(at_rest_.end()));
    device_.release(largest.mapped().pointer);
    usage_.bytes_at_rest -= largest.key();
  }
}

}  // namespace percuda::devices
