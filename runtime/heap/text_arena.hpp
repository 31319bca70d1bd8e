#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "src/prelude/base.hpp"
#include "src/support/memory_budget.hpp"

namespace percuda::runtime {

// So that places in a pool are 32-bit integers, like the indices of any small array.
inline constexpr std::size_t most_text_bytes = 1'000'000'000;

[[noreturn]] void refuse_more_text();

// The pool of a kernel that builds strings. Compiled code holds its address, so all the addresses that it may
// need are reserved at once.
//
// A string never changes, but it may be the start of a longer one. So appending takes no copy where the bytes
// after a string are unused: at the end of the pool, or in the spare room behind a long one.
class TextArena {
 public:
  explicit TextArena(std::string_view first_bytes);
  TextArena(const TextArena&) = delete;
  TextArena& operator=(const TextArena&) = delete;
  ~TextArena();

  char* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::size_t capacity() const { return capacity_; }

  // Gives the place of that many new bytes. These two throw Code::Memory.
  std::size_t allocate(std::size_t count);
  // Gives a string that starts as `text` does, and has that many more bytes for the caller to fill in.
  pc::u64 extended(pc::u64 text, std::size_t count);

  // Past the mark, keeps only the bytes of these strings, whose words it updates.
  void compact(std::size_t mark, std::span<pc::u64*> texts);

 private:
  bool is_spare(std::size_t begin, std::size_t end) const;
  void set_spare(std::size_t begin, std::size_t end, bool is_so);

  char* data_ = nullptr;
  std::size_t capacity_ = most_text_bytes;
  std::size_t size_ = 0;
  std::size_t charged_ = 0;
  std::vector<pc::u64> spare_;  // A bit for each byte.
  MemoryCharge charge_;
};

}  // namespace percuda::runtime
