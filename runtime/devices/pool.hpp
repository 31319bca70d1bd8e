#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include "runtime/devices/handles.hpp"

namespace percuda::devices {

// Keeps freed device memory for the next request, because the driver's own calls are slow and wait for the
// whole GPU. It tracks no streams: work on a block must have ended before the block comes back.
class MemoryPool {
 public:
  struct Block {
    DevicePointer pointer{};
    std::size_t bytes = 0;
    Purpose purpose = Purpose::Data;
  };

  struct Usage {
    std::size_t bytes_in_use = 0;
    std::size_t bytes_at_rest = 0;
  };

  MemoryPool(const Device& device, std::size_t most_bytes_at_rest)
      : device_(device), most_bytes_at_rest_(most_bytes_at_rest) {}

  // At least that many bytes, of unspecified contents. Throws Code::Memory.
  Block take(std::size_t bytes, Purpose purpose = Purpose::Data);
  void give_back(Block block) noexcept;
  // Just that many bytes from the driver, which the caller frees. Throws Code::Memory.
  DevicePointer allocate_apart(std::size_t bytes);
  // Whether taking that many bytes would succeed at this moment.
  bool has_room_for(std::size_t bytes) const;
  // Returns what is at rest to the driver.
  void trim();
  Usage usage() const;

 private:
  Block allocate(std::size_t bytes);
  void free_largest_until(std::size_t bytes_at_rest) noexcept;

  const Device& device_;
  std::size_t most_bytes_at_rest_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, Block> at_rest_;  // By size.
  Usage usage_;
};

}  // namespace percuda::devices
