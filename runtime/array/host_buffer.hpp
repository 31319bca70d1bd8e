#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>

namespace percuda::runtime {

// Memory that is aligned for the widest vectors. The pages of a large one cost nothing until they are
// touched.
class HostBuffer {
 public:
  enum class Contents { Zeros, Anything };

  HostBuffer() = default;
  // Throws Code::Memory.
  explicit HostBuffer(std::size_t bytes, Contents contents = Contents::Zeros);

  std::byte* data() const { return data_; }
  // Has all threads take the faults of its untouched pages, once. The contents stay as they are.
  void make_pages();

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  std::byte* data_ = nullptr;
  std::size_t untouched_bytes_ = 0;
};

// Threads share a long copy, and so the faults of its new pages.
void copy_bytes(std::span<const std::byte> from, std::byte* to);

}  // namespace percuda::runtime
