#pragma once

// Memory for the long lists that threads fill together. It is all inline, as the Perl module uses it too.

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace percuda::runtime {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

inline std::span<std::byte> huge_pages_in(std::span<std::byte> memory) {
  void* start = memory.data();
  std::size_t bytes = memory.size();
  if (!std::align(huge_page_bytes, huge_page_bytes, start, bytes)) return {};
  return {static_cast<std::byte*>(start), bytes / huge_page_bytes * huge_page_bytes};
}

// Filling a large array is otherwise mostly page faults. It is only advice, so failure does not matter.
inline void ask_for_huge_pages(std::span<std::byte> memory) {
  if (const std::span<std::byte> pages = huge_pages_in(memory); !pages.empty())
    madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
}

template <class Item>
struct BulkAllocator {
  using value_type = Item;  // NOLINT(readability-identifier-naming): the standard's name.

  BulkAllocator() = default;
  template <class Other>
  explicit BulkAllocator(const BulkAllocator<Other>& /*other*/) {}

  Item* allocate(std::size_t count) {
    const std::span<Item> items(std::allocator<Item>().allocate(count), count);
    ask_for_huge_pages(std::as_writable_bytes(items));
    return items.data();
  }
  void deallocate(Item* items, std::size_t count) { std::allocator<Item>().deallocate(items, count); }
  void construct(Item* place) { ::new (place) Item; }
  bool operator==(const BulkAllocator&) const = default;
};

// A vector whose `resize` leaves new numbers unset, so that a page is first touched by the thread that fills
// it.
template <class Item>
using Bulk = std::vector<Item, BulkAllocator<Item>>;

}  // namespace percuda::runtime
