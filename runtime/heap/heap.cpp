// The heap's memory.

#include "runtime/heap/heap.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "runtime/heap/items.hpp"

namespace percuda::runtime {
namespace {

constexpr std::size_t most_bytes_of_spare_list = 256;
constexpr pc::i64 least_room = 4;

// The system promises more memory than it has, and then kills the process that takes it.
std::size_t memory_limit() {
  static const auto limit = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) / 4 * 3 * sysconf(_SC_PAGESIZE));
  return limit;
}

pc::u8* start_of(const pc::List& list) { return list.items - list.dropped * item_size(list); }
std::size_t bytes_of(const pc::List& list) { return (list.dropped + list.room) * item_size(list); }

}  // namespace

Heap::Heap(TextPool& pool)
    : pc::Heap{make_list,   free_list, reserve_items,  resize_list, splice_list,
               repeat_list, sort_list, add_entries_of, merge_hashes},
      pool_(pool) {}

Heap::~Heap() {
  for (pc::List& list : lists_) free_items(list);
}

std::optional<Diagnostic> Heap::problem_at(Span span) const {
  std::optional<Diagnostic> located = problem_;
  if (located) located->location = locate(span);
  return located;
}

bool Heap::refuse(Code code, std::string message, std::string help) {
  problem_ = {.code = code, .message = std::move(message), .help = std::move(help)};
  return false;
}

bool Heap::refuse_length(Int128 length) {
  return refuse(Code::Memory, fmt::format("out of memory for an array of {} elements",
                                          to_perl_string(Number::fraction(static_cast<double>(length)))));
}

void Heap::free_items(pc::List& list) {
  bytes_ -= bytes_of(list);
  std::free(start_of(list));  // NOLINT(*-no-malloc): it came from realloc, which can grow a block in place.
  list.items = nullptr;
  list.room = list.dropped = 0;
}

pc::List* Heap::make_list(pc::Heap& heap, pc::Holds holds, bool is_hash, pc::i64 length) noexcept {
  auto& self = static_cast<Heap&>(heap);
  try {
    if (self.spare_.empty()) {
      // Freeing must not need memory.
      if (self.spare_.capacity() == self.lists_.size())
        self.spare_.reserve(2 * self.lists_.size() + least_room);
      if (self.dying_.capacity() == self.lists_.size())
        self.dying_.reserve(2 * self.lists_.size() + least_room);
      self.spare_.push_back(&self.lists_.emplace_back());
      self.bytes_ += sizeof(pc::List) + 2 * sizeof(std::uintptr_t);
    }
  } catch (const std::bad_alloc&) {
    self.refuse_length(length);
    return nullptr;
  }
  pc::List& list = *self.spare_.back();
  self.spare_.pop_back();
  const std::size_t bytes = bytes_of(list);
  list = {.items = start_of(list), .heap = &heap, .holds = holds, .is_hash = is_hash};
  list.room =
      static_cast<long>(holds == pc::Holds::boxed ? bytes / sizeof(pc::Boxed) : bytes / sizeof(pc::i64));
  if (self.bytes_ > memory_limit() ? !self.refuse_length(length) : !pc::reserve(&list, length))
    return nullptr;
  put_holes(list, 0, length);
  list.length = length;
  return &list;
}

void Heap::free_list(pc::List& list) noexcept {
  Heap& self = of(list);
  for (self.dying_.push_back(&list); !self.dying_.empty();) {
    pc::List& dead = *self.dying_.back();
    self.dying_.pop_back();
    for (pc::i64 at = 0; may_hold_lists(dead) && at < dead.length; ++at) {
      pc::List* const held = pc::unbox_list(boxed_item(dead, at));
      if (held && --held->references == 0) self.dying_.push_back(held);
    }
    if (bytes_of(dead) > most_bytes_of_spare_list) self.free_items(dead);
    self.spare_.push_back(&dead);
  }
}

// Leaves the items where there is room for that many before them, and that many from the first on.
bool Heap::reallocate(pc::List& list, pc::i64 in_front, pc::i64 room) {
  Heap& self = of(list);
  const std::size_t size = item_size(list);
  // A whole number of boxed values, so that a spare list can hold anything.
  room += (in_front + room) % 2;
  const std::size_t bytes = (in_front + room) * size;
  const std::size_t total = self.bytes_ - bytes_of(list) + bytes;
  // NOLINTNEXTLINE(*-no-malloc): it can grow a large block without a copy.
  auto* const start =
      total > memory_limit() ? nullptr : static_cast<pc::u8*>(std::realloc(start_of(list), bytes));
  if (!start) return false;
  if (in_front != list.dropped)
    std::memmove(start + in_front * size, start + list.dropped * size, list.length * size);
  self.bytes_ = total;
  self.most_bytes_ = std::max(self.most_bytes_, total);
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
