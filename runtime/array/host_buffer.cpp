#include "runtime/array/host_buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "runtime/array/bulk.hpp"
#include "runtime/threads/threads.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

constexpr std::size_t vector_alignment = 64;

}  // namespace

HostBuffer::HostBuffer(std::size_t bytes, Contents contents)
    : block_(contents == Contents::Zeros ? std::calloc(bytes + vector_alignment, 1)
                                         : std::malloc(bytes + vector_alignment)) {
  if (!block_) fail(Code::Memory, fmt::format("out of memory: cannot allocate {} bytes on the host", bytes));
  void* start = block_.get();
  std::size_t room = bytes + vector_alignment;
  data_ = static_cast<std::byte*>(std::align(vector_alignment, bytes, start, room));
  ask_for_huge_pages({data_, bytes});
  untouched_bytes_ = contents == Contents::Zeros ? bytes : 0;
}

void HostBuffer::make_pages() {
  const std::span<std::byte> pages = huge_pages_in({data_, std::exchange(untouched_bytes_, 0)});
  const auto make = [&](std::int64_t begin, std::int64_t end, int /*slot*/) {
    madvise(&pages[begin], end - begin, MADV_POPULATE_WRITE);
  };
  threads::for_each_chunk(std::ssize(pages), huge_page_bytes, make, threads::Dealing::ByThread);
}

void copy_bytes(std::span<const std::byte> from, std::byte* to) {
  const auto copy = [&](std::int64_t begin, std::int64_t end, int /*slot*/) {
    std::ranges::copy(from.subspan(begin, end - begin), to + begin);
  };
  threads::for_each_chunk(std::ssize(from), huge_page_bytes, copy, threads::Dealing::ByThread);
}

}  // namespace percuda::runtime
