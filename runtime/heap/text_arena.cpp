#include "runtime/heap/text_arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/array/bulk.hpp"
#include "src/prelude/text.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

// A shorter string is copied as quickly as its room is marked.
constexpr std::size_t least_length_with_room = 64;

constexpr std::size_t bits_of_word = 64;

// Calls `visit` with the index and the mask of each word that has some of these bits, while it gives true.
template <class Visit>
bool for_each_word(std::size_t begin, std::size_t end, const Visit& visit) {
  for (; begin < end; begin = (begin / bits_of_word + 1) * bits_of_word) {
    const std::size_t count = std::min(end - begin, bits_of_word - begin % bits_of_word);
    if (!visit(begin / bits_of_word, ~pc::u64{0} >> (bits_of_word - count) << begin % bits_of_word))
      return false;
  }
  return true;
}

}  // namespace

void refuse_more_text() {
  fail(Code::Memory, "out of memory: the strings of one call may have 10**9 bytes in all");
}

// Where addresses are rationed, it makes do with fewer.
TextArena::TextArena(std::string_view first_bytes) {
  for (; capacity_ >= first_bytes.size(); capacity_ /= 2) {
    void* const mapped =
        mmap(nullptr, capacity_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) continue;
    data_ = static_cast<char*>(mapped);
    charged_ = size_ = first_bytes.copy(data_, first_bytes.size());
    return;
  }
  fail(Code::Memory, "out of memory for strings");
}

TextArena::~TextArena() { munmap(data_, capacity_); }

std::size_t TextArena::allocate(std::size_t count) {
  if (count > capacity_ - size_) refuse_more_text();
  if (size_ + count > charged_) {
    if (!charge_.try_resize(size_ + count)) charge_.budget()->refuse();
    // A short call would not repay clearing a huge page.
    if (charged_ <= huge_page_bytes && size_ + count > huge_page_bytes)
      ask_for_huge_pages(std::as_writable_bytes(std::span(data_, capacity_).subspan(huge_page_bytes)));
    charged_ = size_ + count;
  }
  return std::exchange(size_, size_ + count);
}

bool TextArena::is_spare(std::size_t begin, std::size_t end) const {
  return end <= spare_.size() * bits_of_word &&
         for_each_word(begin, end,
                       [&](std::size_t word, pc::u64 mask) { return (spare_[word] & mask) == mask; });
}

void TextArena::set_spare(std::size_t begin, std::size_t end, bool is_so) {
  if (is_so) spare_.resize(std::max(spare_.size(), end / bits_of_word + 1));
  for_each_word(begin, std::min(end, spare_.size() * bits_of_word), [&](std::size_t word, pc::u64 mask) {
    spare_[word] = is_so ? spare_[word] | mask : spare_[word] & ~mask;
    return true;
  });
}

pc::u64 TextArena::extended(pc::u64 text, std::size_t count) {
  const std::size_t length = static_cast<std::uint32_t>(text);
  const std::size_t end = (text >> 32) + length;
  if (end == size_) {
    allocate(count);
    return text + count;
  }
  if (is_spare(end, end + count)) {
    set_spare(end, end + count, false);
    return text + count;
  }

  const std::size_t place = allocate(length + count);
  std::memcpy(data_ + place, data_ + (text >> 32), length);
  if (length >= least_length_with_room) {
    const std::size_t room = allocate(std::min(length / 2, (capacity_ - size_) / 4));
    set_spare(room, size_, true);
  }
  return pc::make_text(place, length + count);
}

// Strings that overlap form a run, which moves as one. A run that starts before the mark stays where it is.
void TextArena::compact(std::size_t mark, std::span<pc::u64*> texts) {
  std::ranges::sort(texts, {}, [](const pc::u64* text) { return *text; });
  std::size_t done = mark;  // Of the old bytes.
  std::size_t shift = 0;
  for (pc::u64* const text : texts) {
    const std::size_t begin = *text >> 32;
    const std::size_t end = begin + static_cast<std::uint32_t>(*text);
    if (begin > done) shift += begin - std::exchange(done, begin);
    if (end > done && shift > 0) std::memmove(data_ + done - shift, data_ + done, end - done);
    done = std::max(done, end);
    *text -= static_cast<pc::u64>(shift) << 32;
  }
  set_spare(mark, size_, false);
  size_ = done - shift;
}

}  // namespace percuda::runtime
