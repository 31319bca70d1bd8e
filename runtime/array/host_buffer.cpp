#include "runtime/array/host_buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "runtime/threads/threads.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

constexpr std::size_t vector_alignment = 64;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

// Filling a large array is otherwise mostly page faults. It is only advice, so failure does not matter.
void ask_for_huge_pages(void* start, std::size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes)) {
    madvise(start, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
  }
}

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes) : block_(std::calloc(bytes + vector_alignment, 1)) {
  if (!block_) fail(Code::Memory, fmt::format("out of memory: cannot allocate {} bytes on the host", bytes));
  void* start = block_.get();
  std::size_t room = bytes + vector_alignment;
  data_ = static_cast<std::byte*>(std::align(vector_alignment, bytes, start, room));
  ask_for_huge_pages(data_, bytes);
}

void copy_bytes(std::span<const std::byte> from, std::byte* to) {
  const auto copy = [&](std::int64_t begin, std::int64_t end, int /*slot*/) {
    std::ranges::copy(from.subspan(begin, end - begin), to + begin);
  };
  threads::for_each_chunk(std::ssize(from), huge_page_bytes, copy, threads::Dealing::ByThread);
}

}  // namespace percuda::runtime
