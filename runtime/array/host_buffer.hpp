#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

namespace percuda::runtime {

// Zeroed memory, aligned for the widest vectors. The pages of a large one cost nothing until they are
// touched.
class HostBuffer {
 public:
  HostBuffer() = default;
  // Throws Code::Memory.
  explicit HostBuffer(std::size_t bytes);

  std::byte* data() const { return data_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  std::byte* data_ = nullptr;
};

// Threads share a long copy, and so the faults of its new pages.
void copy_bytes(std::span<const std::byte> from, std::byte* to);

}  // namespace percuda::runtime
