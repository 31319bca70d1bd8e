#pragma once

#include <cstring>
#include <unordered_set>

#include "src/prelude/list.hpp"
#include "src/standalone/helpers/plain_call.cuh"

namespace pc {

inline size_t bytes_of_item(Holds holds) { return holds == Holds::Boxed ? sizeof(Boxed) : sizeof(u64); }

inline Boxed item_of(const List& list, i64 index) {
  if (list.holds == Holds::Boxed) return list.at<Boxed>(index);
  if (list.holds == Holds::Lists) return box_list(list.at<List*>(index));
  const bool is_whole = list.holds == Holds::Integers;
  if (list.at<u64>(index) == (is_whole ? u64(integer_hole) : fraction_hole_bits)) return box_undef();
  return is_whole ? box_integer(list.at<i64>(index)) : box_fraction(list.at<double>(index));
}

// It leaves the counts of references as they are.
inline void put_item(const List& list, i64 index, Boxed value) {
  const bool is_undef = value.tag >= Tag::Undef;
  if (list.holds == Holds::Boxed) list.at<Boxed>(index) = value;
  if (list.holds == Holds::Lists) list.at<List*>(index) = unbox_list(value);
  if (list.holds == Holds::Integers) list.at<i64>(index) = is_undef ? integer_hole : unbox_signed(value);
  if (list.holds == Holds::Fractions)
    list.at<double>(index) = is_undef ? fraction_hole() : unbox_fraction(value);
}

// False unless the value is a rectangle of numbers that doubles hold. The first rows give it its shape.
inline bool add_items(Boxed value, size_t depth, Rectangle& rectangle) {
  constexpr size_t most_rank = 8;
  auto& [shape, items] = rectangle;
  const List* const list = unbox_list(value);
  if (!list) {
    items.push_back(value.tag <= Tag::Fraction ? unbox_fraction(value) : value.tag == Tag::Text ? 0 : NAN);
    return depth == shape.size() && value.tag != Tag::TypedArray &&
           (value.tag >= Tag::Fraction || i128(items.back()) == unbox_integer(value));
  }
  if (depth == shape.size() && depth < most_rank && items.empty()) shape.push_back(list->length);
  bool fits = depth < shape.size() && shape[depth] == list->length;
  for (i64 at = 0; fits && at < list->length; ++at)
    fits = add_items(item_of(*list, at), depth + 1, rectangle);
  return fits;
}

// A list ends with its heap, so its items are taken now.
inline void give_with_items(PlainCall& call, Boxed value) {
  Rectangle rectangle;
  call.require(!unbox_list(value) || add_items(value, 0, rectangle),
               "a result is no rectangle of numbers that doubles can hold");
  call.give(value, std::move(rectangle));
}

// The Perl arrays that a kernel makes for itself. They last for one call.
class ListHeap : public Heap {
 public:
  const char* problem = "out of memory for an array";

  ListHeap()
      : Heap{make_list,   free_list, reserve_items, resize_list, splice_list,
             repeat_list, sort_list, nullptr,       nullptr,     nullptr} {}
  ListHeap(const ListHeap&) = delete;
  ~ListHeap() {
    for (List* list : lists_) destroy(list);
  }

 private:
  static ListHeap& heap_of(const List& list) { return *static_cast<ListHeap*>(list.heap); }
  static u8* address_of(const List& list, i64 index) {
    return list.items + index * i64(bytes_of_item(list.holds));
  }
  static List* row_at(const List& list, i64 index) {
    return list.holds == Holds::Lists || list.holds == Holds::Boxed ? unbox_list(item_of(list, index))
                                                                    : nullptr;
  }

  static void destroy(List* list) {
    std::free(address_of(*list, -list->dropped));
    delete list;
  }

  static List* make_list(Heap& heap, Holds holds, bool /*is_hash*/, i64 length) {
    List* const list = new List{nullptr, 0, 0, 0, &heap, 0, holds, false, 0};
    heap_of(*list).lists_.insert(list);
    return resize_list(*list, length) ? list : nullptr;
  }

  // Without recursion, as a chain of lists may be long.
  static void free_list(List& first) {
    for (std::vector<List*> dead{&first}; !dead.empty();) {
      List* const list = dead.back();
      dead.pop_back();
      for (i64 at = 0; at < list->length; ++at) {
        if (List* const row = row_at(*list, at); row && --row->references == 0) dead.push_back(row);
      }
      heap_of(*list).lists_.erase(list);
      destroy(list);
    }
  }

  static bool reserve_items(List& list, i64 length) {
    if (length <= list.room) return true;
    const i64 room = std::max<i64>({length, 2 * list.length, 4});
    auto* const items =
        room >> 48 == 0 ? static_cast<u8*>(std::malloc(room * bytes_of_item(list.holds))) : nullptr;
    if (!items) return false;
    std::copy(list.items, address_of(list, list.length), items);
    std::free(address_of(list, -list.dropped));
    list.items = items;
    list.room = room;
    list.dropped = 0;
    return true;
  }

  static bool resize_list(List& list, i64 length) {
    if (!reserve_items(list, length)) return false;
    while (list.length < length) put_item(list, list.length++, box_undef());
    while (list.length > std::max<i64>(length, 0)) release(row_at(list, --list.length));
    return true;
  }

  static bool splice_list(List& list, i64 offset, i64 count, const List& inserted) {
    std::vector<Boxed> added(inserted.length);
    for (i64 at = 0; at < inserted.length; ++at) {
      const Boxed item = added[at] = item_of(inserted, at);
      if (list.holds == Holds::Fractions && item.tag < Tag::Fraction &&
          magnitude(unbox_integer(item)) > 1ULL << 53)
        return heap_of(list).problem =
                   "overflow: an integer is past 2**53, and this array holds fractions too",
               false;
    }
    const i64 growth = inserted.length - count;
    if (!reserve_items(list, list.length + growth)) return false;
    // The removed items may be all that keeps the list alive.
    const Held<List*> kept(&list);
    for (const Boxed item : added) retain(unbox_list(item));
    for (i64 at = offset; at < offset + count; ++at) release(row_at(list, at));
    if (const i64 rest = list.length - offset - count; rest > 0)
      std::memmove(address_of(list, offset + count + growth), address_of(list, offset + count),
                   rest * bytes_of_item(list.holds));
    list.length += growth;
    for (const Boxed item : added) put_item(list, offset++, item);
    return true;
  }

  static bool repeat_list(List& list, i64 times) {
    const i64 pattern = list.length;
    if (times <= 0 || pattern == 0) return resize_list(list, 0);
    if (!multiply_fits(pattern, times) || !reserve_items(list, pattern * times)) return false;
    for (; list.length < pattern * times; ++list.length) {
      put_item(list, list.length, item_of(list, list.length - pattern));
      retain(row_at(list, list.length));
    }
    return true;
  }

  static bool sort_list(List& list, bool downwards) {
    std::vector<Boxed> numbers(list.length);
    for (i64 at = 0; at < list.length; ++at) {
      const Boxed item = numbers[at] = item_of(list, at);
      if (list.length > 1 && (item.tag > Tag::Fraction || std::isnan(unbox_fraction(item))))
        return heap_of(list).problem = "an item to sort is undef, NaN or no number", false;
    }
    std::stable_sort(numbers.begin(), numbers.end(), [&](Boxed one, Boxed other) {
      if (downwards) std::swap(one, other);
      const bool are_whole = one.tag < Tag::Fraction && other.tag < Tag::Fraction;
      return are_whole ? unbox_integer(one) < unbox_integer(other)
                       : unbox_fraction(one) < unbox_fraction(other);
    });
    for (i64 at = 0; at < list.length; ++at) put_item(list, at, numbers[at]);
    return true;
  }

  std::unordered_set<List*> lists_;
};

}  // namespace pc
