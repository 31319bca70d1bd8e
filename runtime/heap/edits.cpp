// The heap's operations on whole lists.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "runtime/heap/heap.hpp"
#include "runtime/heap/items.hpp"
#include "src/prelude/text.hpp"

namespace percuda::runtime {
namespace {

// Calls `change` on the list that each of these items refers to, or on null.
void count_references(const pc::List& list, pc::i64 begin, pc::i64 end, void (*change)(pc::List*)) {
  for (pc::i64 at = begin; may_hold_lists(list) && at < end; ++at) change(referent_at(list, at));
}

pc::u8* address_of(const pc::List& list, pc::i64 index) {
  return list.items + index * static_cast<pc::i64>(item_size(list));
}

void move_items(const pc::List& target, pc::i64 to, const pc::List& source, pc::i64 from, pc::i64 count) {
  if (count > 0) std::memmove(address_of(target, to), address_of(source, from), count * item_size(source));
}

// The kernel is about to end, and must not go through what is half made as it lets go of its variables.
bool abandon(pc::List& list) {
  list.length = 0;
  return false;
}

template <class Item>
std::span<Item> items_of(const pc::List& list) {
  return {&list.at<Item>(0), static_cast<std::size_t>(list.length)};
}

// Equal numbers can be told apart only by the sign of a zero, so their order is free.
template <class Item>
void sort_numbers(std::span<Item> items, bool downwards) {
  std::ranges::sort(items);
  if (downwards) std::ranges::reverse(items);
}

bool is_less(Number one, Number other) {
  return one.is_integer() && other.is_integer() ? one.as_integer() < other.as_integer()
                                                : one.as_double() < other.as_double();
}

}  // namespace

bool Heap::put(pc::List& list, pc::i64 index, pc::Boxed value) {
  if (put_item(list, index, value)) return true;
  Heap& self = of(list);
  self.refuse(Code::Overflow, fmt::format("overflow: {} is past 2**53, and this array holds fractions too",
                                          to_exact_string(Number::integer(pc::unbox_integer(value)))));
  self.problem_->guess = Guess::DoubleIsExact;
  return false;
}

bool Heap::resize_list(pc::List& list, pc::i64 length) noexcept {
  length = std::max<pc::i64>(length, 0);
  if (list.is_hash && length == 0) {
    // An entry may be all that keeps the hash alive.
    const pc::Held<pc::List*> hash = &list;
    clear_hash(list);
    return true;
  }
  if (!reserve_items(list, length) || !of(list).fill_with_holes(list, length)) return false;
  count_references(list, length, std::exchange(list.length, length), pc::release);
  return true;
}

// Makes the `count` items from `offset` into `wanted` of any content, by moving the shorter side.
bool Heap::open_gap(pc::List& list, pc::i64 offset, pc::i64 count, pc::i64 wanted) {
  const pc::i64 growth = wanted - count;
  const pc::i64 after = list.length - offset - count;
  if (growth == 0) return true;
  if (offset < after) {
    if (!make_room_in_front(list, growth)) return false;
    move_items(list, -growth, list, 0, offset);
    list.items -= growth * static_cast<pc::i64>(item_size(list));
    list.dropped -= growth;
    list.room += growth;
  } else {
    if (!reserve_items(list, list.length + growth)) return false;
    move_items(list, offset + wanted, list, offset + count, after);
  }
  list.length += growth;
  return true;
}

bool Heap::splice_list(pc::List& list, pc::i64 offset, pc::i64 count, const pc::List& inserted) noexcept {
  if (&inserted == &list) {
    const pc::Held<pc::List*> copy = make_list(*list.heap, list.holds, false, 0);
    return copy.get() && splice_list(*copy.get(), 0, 0, list) &&
           splice_list(list, offset, count, *copy.get());
  }
  if (!of(list).may_go_through(inserted.length + std::min<pc::i64>(offset, list.length - offset)))
    return false;
  // The removed items may be all that keeps either list alive.
  const pc::Held<pc::List*> target = &list;
  const pc::Held<pc::List*> source =
      const_cast<pc::List*>(&inserted);  // NOLINT(*-const-cast): only its count changes.
  count_references(inserted, 0, inserted.length, pc::retain);
  count_references(list, offset, offset + count, pc::release);
  if (!open_gap(list, offset, count, inserted.length)) return abandon(list);
  if (list.holds == inserted.holds) {
    move_items(list, offset, inserted, 0, inserted.length);
    return true;
  }
  for (pc::i64 at = 0; at < inserted.length; ++at) {
    if (!put(list, offset + at, boxed_item(inserted, at))) return abandon(list);
  }
  return true;
}

bool Heap::repeat_list(pc::List& list, pc::i64 times) noexcept {
  if (times <= 0 || list.length == 0) return resize_list(list, 0);
  const pc::i64 pattern = list.length;
  if (!pc::multiply_fits(pattern, times)) return of(list).refuse_length(Int128{pattern} * times);
  const pc::i64 length = pattern * times;
  if (!of(list).may_go_through(length) || !reserve_items(list, length)) return false;
  // The copies double up to a size that stays in the cache.
  constexpr pc::i64 cached_items = 2048;
  for (pc::i64 done = pattern, step = pattern; done < length; step = done <= cached_items ? done : step) {
    move_items(list, done, list, 0, std::min(step, length - done));
    done += step;
    const bool is_time_to_look = done % items_between_looks < step;
    if (is_time_to_look && !of(list).may_go_through(length - done)) return false;
  }
  list.length = length;
  count_references(list, pattern, length, pc::retain);
  return true;
}

bool Heap::sort_list(pc::List& list, bool downwards) noexcept {
  if (list.length < 2) return true;
  Heap& self = of(list);
  if (!self.may_go_through(list.length)) return false;
  return (self.sort_elsewhere && self.sort_elsewhere(list, downwards)) || sort_here(list, downwards);
}

bool Heap::sort_here(pc::List& list, bool downwards) {
  Heap& self = of(list);
  const auto number_of = [&](pc::Boxed item) {
    if (item.tag == pc::Tag::Text && item.bits == pc::false_text) return Scalar{Number::integer(0)};
    return item.tag == pc::Tag::Text  ? number_in_string(self.pool_.text(item.bits))
           : item.tag < pc::Tag::Text ? unboxed(item)
                                      : std::nullopt;
  };
  for (pc::i64 at = 0; at < list.length; ++at) {
    const pc::Boxed item = boxed_item(list, at);
    const Scalar number = number_of(item);
    if (!number && item.tag < pc::Tag::Undef) return self.refuse(Code::Type, "an item to sort isn't numeric");
    if (!number || std::isnan(number->as_double())) {
      return self.refuse(Code::Uninitialized, "Use of uninitialized value in sort: an item is undef or NaN",
                         "leave those out with `grep`");
    }
  }
  if (list.holds == pc::Holds::Integers) sort_numbers(items_of<pc::i64>(list), downwards);
  if (list.holds == pc::Holds::Fractions) sort_numbers(items_of<double>(list), downwards);
  if (list.holds != pc::Holds::Boxed) return true;
  std::ranges::stable_sort(items_of<pc::Boxed>(list), [&](pc::Boxed one, pc::Boxed other) {
    return is_less(*number_of(downwards ? other : one), *number_of(downwards ? one : other));
  });
  return true;
}

}  // namespace percuda::runtime
