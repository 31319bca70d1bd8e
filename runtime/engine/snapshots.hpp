#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/array/array.hpp"
#include "runtime/array/host_buffer.hpp"
#include "src/prelude/task.hpp"

namespace percuda::runtime {

// What the arrays that a call changes in place held at its start, so that it can start over. Serial code
// saves a page before its first store there, so a few stores to a vast array cost little. Parallel code saves
// whole arrays.
class Snapshots {
 public:
  // Both are by the kernel's array.
  Snapshots(std::span<const ArrayPtr> arrays, const std::vector<bool>& is_wanted);

  // For serial code, by the kernel's array.
  const pc::SavedPages* saved_pages();
  void save_page(std::size_t array, const std::byte* element) noexcept;
  // It does nothing to an array that is not wanted, or is saved already.
  void save_whole(const Array& array);
  void save_all();
  // False if there was no memory to save it all.
  [[nodiscard]] bool restore();

 private:
  struct Original {
    ArrayPtr array;  // Null unless it is wanted.
    ArrayPtr copy;
    std::vector<pc::u64> bits;
  };
  struct Page {
    std::size_t array;
    std::size_t offset;
    std::span<const std::byte> bytes;
  };

  std::byte* room_for_page();

  std::vector<Original> originals_;
  std::vector<pc::SavedPages> saved_pages_;
  std::vector<Page> pages_;
  std::vector<HostBuffer> slabs_;
  std::span<std::byte> room_;  // In the last slab.
  bool is_complete_ = true;
};

}  // namespace percuda::runtime
