// The heap's memory.

#include "runtime/heap/heap.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/heap/items.hpp"

namespace percuda::runtime {
namespace {

constexpr pc::i64 least_room = 4;

// The system promises more memory than it has, and then kills the process that takes it.
std::size_t memory_limit() {
  static const auto limit = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) / 4 * 3 * sysconf(_SC_PAGESIZE));
  return limit;
}

pc::u8* start_of(const pc::List& list) { return list.items - list.dropped * item_size(list); }
std::size_t bytes_of(const pc::List& list) { return (list.dropped + list.room) * item_size(list); }

pc::u8* behind(pc::List& list) { return reinterpret_cast<pc::u8*>(&list + 1); }
std::size_t stride_of(std::size_t words) { return sizeof(pc::List) + words * sizeof(pc::i64); }

// Filling a long list is otherwise mostly page faults. Advice for only part of a mapping would split it, and
// `realloc` would then have to copy.
void advise_huge_pages(pc::u8* block, std::size_t bytes) {
  constexpr std::size_t least_bytes = std::size_t{4} << 20;
  if (bytes < least_bytes) return;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(block) % sysconf(_SC_PAGESIZE);
  madvise(block - offset, offset + malloc_usable_size(block), MADV_HUGEPAGE);
}

// A freed list has no room, and its `items` are a link.
void link(pc::List*& chain, pc::List& list) {
  list.items = reinterpret_cast<pc::u8*>(std::exchange(chain, &list));
}
pc::List& unlink(pc::List*& chain) {
  return *std::exchange(chain, reinterpret_cast<pc::List*>(chain->items));
}

}  // namespace

Heap::Heap(TextPool& pool)
    : pc::Heap{make_list,     free_list,      reserve_items,       resize_list,  splice_list,   repeat_list,
               sort_list,     add_entries_of, merge_hashes,        place_of_key, count_keys_of, add_key_to,
               delete_key_at, make_text_of,   collect_texts_after, call_embedder},
      pool_(pool),
      constant_keys_(static_cast<pc::i64>(pool.constant_key_count())),
      class_place_(static_cast<pc::i64>(pool.class_place().value_or(pc::no_key))) {}

Heap::~Heap() {
  for_each_list([&](pc::List& list) { free_items(list); });
}

// A list that has been freed has no room.
void Heap::for_each_list(FunctionRef<void(pc::List&)> visit) {
  for (std::size_t size_class = 0; size_class < slabs_.size(); ++size_class) {
    const Slabs& slabs = slabs_[size_class];
    for (std::size_t block = 0; block < slabs.blocks.size(); ++block) {
      for (std::size_t at = 0; at < slabs.counts[block]; ++at) {
        auto& list = *reinterpret_cast<pc::List*>(slabs.blocks[block].data() +
                                                  at * stride_of(inline_words[size_class]));
        if (list.dropped + list.room != 0) visit(list);
      }
    }
  }
}

std::optional<Diagnostic> Heap::problem_at(Span span) const {
  std::optional<Diagnostic> located = problem_;
  if (located && !located->location) located->location = locate(span);
  return located;
}

bool Heap::refuse(Code code, std::string message, std::string help) {
  problem_ = {.code = code, .message = std::move(message), .help = std::move(help)};
  return false;
}

// The code that calls the heap looks for the signal to stop only after thousands of trips.
bool Heap::may_go_through(pc::i64 items) {
  constexpr pc::i64 few_items = 512;
  if (items <= few_items || !why_to_stop) return true;
  problem_ = why_to_stop();
  return !problem_;
}

// From the list's present end.
bool Heap::fill_with_holes(pc::List& list, pc::i64 end) {
  for (pc::i64 begin = list.length; begin < end; begin += items_between_looks) {
    if (!may_go_through(end - begin)) return false;
    put_holes(list, begin, std::min(end, begin + items_between_looks));
  }
  return true;
}

bool Heap::may_hold(std::size_t bytes) { return bytes <= memory_limit() && charge_.try_resize(bytes); }

bool Heap::refuse_length(Int128 length) {
  if (charge_.budget() && charge_.budget()->limit() < memory_limit())
    return refuse(Code::Memory, charge_.budget()->complaint());
  return refuse(Code::Memory, fmt::format("out of memory for an array of {} elements",
                                          to_perl_string(Number::fraction(static_cast<double>(length)))));
}

inline void Heap::free_items(pc::List& list) {
  if (list.is_hash && (list.keys || !orders_.empty() || !cursors_.empty())) drop_keys(list);
  if (list.dropped + list.room != 0 && start_of(list) != behind(list)) {
    bytes_ -= bytes_of(list);
    charge_.try_resize(bytes_);
    std::free(start_of(list));  // NOLINT(*-no-malloc): it came from realloc, which can grow a block in place.
  }
  list.room = list.dropped = 0;
}

// One that has never been used, or null if there is no memory.
pc::List* Heap::take_list(pc::u8 size_class) {
  constexpr std::size_t first_capacity = 16;
  // So that most of a block lies in whole huge pages.
  constexpr std::size_t most_capacity = std::size_t{1} << 18;
  Slabs& slabs = slabs_[size_class];
  const std::size_t stride = stride_of(inline_words[size_class]);
  if (slabs.blocks.empty() || slabs.counts.back() == slabs.last_capacity) {
    const std::size_t capacity = std::clamp(2 * slabs.last_capacity, first_capacity, most_capacity);
    if (!may_hold(bytes_ + capacity * stride)) return nullptr;
    try {
      slabs.counts.reserve(slabs.blocks.size() + 1);
      slabs.blocks.emplace_back(capacity * stride);
    } catch (const std::exception&) {
      return nullptr;
    }
    slabs.counts.push_back(0);
    slabs.last_capacity = capacity;
    bytes_ += capacity * stride;
  }
  return reinterpret_cast<pc::List*>(slabs.blocks.back().data() + slabs.counts.back()++ * stride);
}

pc::List* Heap::make_list(pc::Heap& heap, pc::Holds holds, bool is_hash, pc::i64 length) noexcept {
  auto& self = static_cast<Heap&>(heap);
  if (is_hash) length = std::max(length, self.least_hash_length());
  const std::size_t item_words = holds == pc::Holds::Boxed ? 2 : 1;
  const std::size_t words = length * item_words;
  // A list that starts empty is about to grow, and one that is long has its items elsewhere.
  const pc::u8 size_class = words == 0                                            ? 1
                            : words <= inline_words[0] || words > inline_words[2] ? 0
                            : words <= inline_words[1]                            ? 1
                                                                                  : 2;
  pc::List*& freed = self.slabs_[size_class].freed;
  pc::List* const list = freed ? &unlink(freed) : self.take_list(size_class);
  if (!list) {
    self.refuse_length(length);
    return nullptr;
  }
  *list = {.items = behind(*list),
           .room = static_cast<long>(holds == pc::Holds::Boxed ? inline_words[size_class] / 2
                                                               : inline_words[size_class]),
           .heap = &heap,
           .holds = holds,
           .is_hash = is_hash,
           .size_class = size_class};
  if (length == 0) return list;
  if (length <= list->room) {
    put_holes(*list, 0, length);
  } else if (!pc::reserve(list, length) || !self.fill_with_holes(*list, length)) {
    return nullptr;
  }
  list->length = length;
  return list;
}

// A long chain of lists is freed in a loop, not by recursion. Those that wait are linked by their `heap`.
void Heap::free_list(pc::List& list) noexcept {
  Heap& self = of(list);
  list.heap = nullptr;
  for (pc::List* waiting = &list; waiting;) {
    pc::List& dead = *std::exchange(waiting, reinterpret_cast<pc::List*>(waiting->heap));
    for (pc::i64 at = 0; may_hold_lists(dead) && at < dead.length; ++at) {
      pc::List* const held = referent_at(dead, at);
      if (held && --held->references == 0)
        held->heap = reinterpret_cast<pc::Heap*>(std::exchange(waiting, held));
    }
    self.free_items(dead);
    link(self.slabs_[dead.size_class].freed, dead);
  }
}

// Leaves the items where there is room for that many before them, and that many from the first on.
bool Heap::reallocate(pc::List& list, pc::i64 in_front, pc::i64 room) {
  Heap& self = of(list);
  const std::size_t size = item_size(list);
  const std::size_t bytes = (in_front + room) * size;
  const bool is_inline = start_of(list) == behind(list);
  const std::size_t total = self.bytes_ - (is_inline ? 0 : bytes_of(list)) + bytes;
  if (!self.may_hold(total)) return false;
  // NOLINTNEXTLINE(*-no-malloc): it can grow a large block without a copy.
  auto* const start = static_cast<pc::u8*>(std::realloc(is_inline ? nullptr : start_of(list), bytes));
  if (!start) return false;
  advise_huge_pages(start, bytes);
  if (is_inline || in_front != list.dropped) {
    std::memmove(start + in_front * size, is_inline ? list.items : start + list.dropped * size,
                 list.length * size);
  }
  self.bytes_ = total;
  list.items = start + in_front * size;
  list.dropped = in_front;
  list.room = room;
  return true;
}

bool Heap::reserve_items(pc::List& list, pc::i64 length) noexcept {
  if (length <= list.room) return true;
  if (static_cast<std::size_t>(length) > memory_limit() / item_size(list))
    return of(list).refuse_length(length);
  const pc::i64 all = list.dropped + list.room;
  // A queue goes round in the memory that it has.
  if (length <= all && list.dropped >= list.length) {
    list.items =
        static_cast<pc::u8*>(std::memmove(start_of(list), list.items, list.length * item_size(list)));
    list.room = all;
    list.dropped = 0;
    return true;
  }
  const pc::i64 needed = std::max(length, all);
  return reallocate(list, 0, std::max({needed, 2 * pc::i64{list.length}, least_room})) ||
         reallocate(list, 0, needed + needed / 16) || of(list).refuse_length(length);
}

bool Heap::make_room_in_front(pc::List& list, pc::i64 count) {
  return count <= list.dropped ||
         reallocate(list, std::max<pc::i64>(count + list.length, list.dropped), list.room) ||
         of(list).refuse_length(count + list.length);
}

}  // namespace percuda::runtime
