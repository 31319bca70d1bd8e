#pragma once

// A plain kernel's arrays and hashes, which live on the host. What is quick is here, so that it is inlined;
// the rest is the runtime's, behind the pointers of a Heap.

#include "src/prelude/boxed.hpp"

namespace pc {

// What a list's items are: i64, double, List* or Boxed. Each of the first three has a hole, which is undef.
enum class Holds : u8 { Integers, Fractions, Lists, Boxed };

// An argument's list is kept alive by one more reference. One that the kernel never changes is Constant.
enum class Origin : u8 { Kernel, Argument, Constant };

// What `add_entries` takes from a hash. The last two add nothing: Rewind is for `each`, and Arrange gives the
// entries the order that they will have for the kernel's caller.
enum class Entries : i64 { Values, Keys, Pairs, NextPair, Rewind, Arrange };

// How `make_text` makes a string of its two operands. Those from Reverse on have no use for the second.
enum class TextEdit : i64 {
  Concatenate,
  Repeat,       // By a count.
  Format,       // The first is one conversion of `sprintf`.
  Translate,    // By a table: see core/literals.hpp.
  Successor,    // As that many times `++`.
  RangeLength,  // Gives the digits of how many strings `..` has.
  BitAnd,
  BitOr,
  BitXor,
  Overwrite,  // Puts the second's bytes at the start of the first, which is part of an Unshared string.
  Reverse,
  Complement,
  Unshared,  // A copy that no other string has bytes in common with.
  Upper,
  Lower,
  UpperFirst,
  LowerFirst,
};

struct Heap;
struct Keys;

// A hash is a list of boxed values. The kernel's constant keys have the first places in every hash, and its
// table of keys gives out the later ones.
struct List {
  u8* items;
  // These are `long` so that a compiler knows that storing an item, which may be an i64, changes none of
  // them.
  long length;
  long room;     // For this many from `items` on.
  long dropped;  // There is room for this many before `items` too.
  Heap* heap;
  u32 references;
  Holds holds;
  bool is_hash;
  u8 store_rule : 5;  // If it stands for a row of a typed array, one more than its Storage.
  u8 has_gaps : 1;    // It has grown by items that were not stored.
  u8 size_class : 2;  // The first items lie right behind this, until there are too many.
  Origin origin = Origin::Kernel;
  union {
    Keys* keys = nullptr;  // Of a hash.
    u64 class_name;        // Of an array that is an object.
  };

  template <class Item>
  PC_FUNCTION Item& at(i64 index) const {
    return reinterpret_cast<Item*>(items)[index];
  }
};

// Those that take memory may fail, and then give false, null or `heap_failed`; the runtime knows why.
struct Heap {
  List* (*make)(Heap& heap, Holds holds, bool is_hash, i64 length);
  void (*free)(List& list);
  bool (*reserve)(List& list, i64 length);
  bool (*resize)(List& list, i64 length);
  bool (*splice)(List& list, i64 offset, i64 count, const List& inserted);
  bool (*repeat)(List& list, i64 times);
  bool (*sort)(List& list, bool downwards);
  bool (*add_entries)(List& list, const List& hash, Entries wanted);
  bool (*merge)(List& hash, const List& other);
  i64 (*find_key)(const List& hash, Boxed key) = nullptr;
  i64 (*count_keys)(const List& hash) = nullptr;
  i64 (*add_key)(List& hash, Boxed key) = nullptr;
  bool (*delete_key)(List& hash, i64 place) = nullptr;

  // These three get the pool only so that a compiler sees that it may change.
  i64 (*make_text)(Heap& heap, const u8* pool, TextEdit how, Boxed first, Boxed second) = nullptr;
  i64 (*collect_texts)(Heap& heap, const u8* pool, i64 mark) = nullptr;
  bool (*call_host)(List& results, const u8* pool, const List& request) = nullptr;
  long texts_end = 0;  // The place in the pool after the last string.
};

// What `add_key` and `make_text` give if they fail.
constexpr i64 heap_failed = -1;

// Every hash has a place for each of the kernel's constant keys, up to this many, so a record's fields need
// no test of its length.
constexpr i64 most_sure_places = 13;

constexpr i64 integer_hole = -0x7fffffffffffffffLL - 1;

PC_FUNCTION List* no_list() { return nullptr; }
PC_FUNCTION bool is_list(List* list) { return list != nullptr; }

PC_FUNCTION Boxed box_list(List* list) {
  return list ? Boxed{reinterpret_cast<u64>(list), list->is_hash ? Tag::Hash : Tag::List} : box_undef();
}
PC_FUNCTION List* unbox_list(Boxed value) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is what a box is.
  return value.tag == Tag::List || value.tag == Tag::Hash ? reinterpret_cast<List*>(value.bits) : nullptr;
}

// An item that has another name is an alias: its value is the first item of a cell, which is a list.
PC_FUNCTION Boxed box_alias(List* cell) { return {reinterpret_cast<u64>(cell), Tag::Alias}; }
PC_FUNCTION List* cell_in(Boxed item) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is what a box is.
  return item.tag == Tag::Alias ? reinterpret_cast<List*>(item.bits) : nullptr;
}
PC_FUNCTION Boxed unaliased(Boxed item) {
  return item.tag == Tag::Alias ? cell_in(item)->at<Boxed>(0) : item;
}

// The list that an item keeps alive, or null.
PC_FUNCTION List* referent(List* item) { return item; }
PC_FUNCTION List* referent(Boxed item) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is what a box is.
  return item.tag >= Tag::List && item.tag <= Tag::Alias ? reinterpret_cast<List*>(item.bits) : nullptr;
}
PC_FUNCTION List* referent(i64 /*item*/) { return nullptr; }
PC_FUNCTION List* referent(double /*item*/) { return nullptr; }

PC_FUNCTION void retain(List* list) {
  if (list) ++list->references;
}
PC_FUNCTION void release(List* list) {
  if (list && __builtin_expect(--list->references == 0, false)) list->heap->free(*list);
}

// Stores into a place that keeps alive what it refers to.
template <class Item>
PC_FUNCTION void replace_held(Item& place, Item item) {
  retain(referent(item));
  List* const old = referent(place);
  place = item;
  release(old);
}

// A variable that is such a place.
template <class Item>
class Held {
 public:
  Held() = default;
  PC_FUNCTION Held(Item item) : item_(item) {
    retain(referent(item));
  }  // NOLINT(*-explicit-*): it stands for one.
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  PC_FUNCTION ~Held() { release(referent(item_)); }

  PC_FUNCTION Held& operator=(Item item) {
    replace_held(item_, item);
    return *this;
  }
  PC_FUNCTION Item get() const { return item_; }

 private:
  Item item_{};
};

PC_FUNCTION i64 store_rule(List* list) { return list->store_rule; }
PC_FUNCTION u64 class_of_array(List* list) { return list->class_name; }
PC_FUNCTION void bless_array(List* list, u64 class_name) { list->class_name = class_name; }
PC_FUNCTION i64 length(List* list) { return list->length; }
PC_FUNCTION i64 integer_at(List* list, i64 index) { return list->at<i64>(index); }
PC_FUNCTION double fraction_at(List* list, i64 index) { return list->at<double>(index); }
PC_FUNCTION List* list_at(List* list, i64 index) { return list->at<List*>(index); }
PC_FUNCTION Boxed boxed_at(List* list, i64 index) { return list->at<Boxed>(index); }

template <class Item>
PC_FUNCTION void set(List* list, i64 index, Item item) {
  replace_held(list->at<Item>(index), item);
}

// The same for a boxed value, where neither it nor the old one is a reference.
PC_FUNCTION void overwrite(List* list, i64 index, Boxed item) {
  // Field by field, a compiler knows that no list's header changes.
  auto& place = list->at<Boxed>(index);
  place.bits = item.bits;
  place.tag = item.tag;
}

PC_FUNCTION bool reserve(List* list, i64 length) {
  return __builtin_expect(length <= list->room, true) || list->heap->reserve(*list, length);
}

// There is room for it.
template <class Item>
PC_FUNCTION void add(List* list, Item item) {
  retain(referent(item));
  list->at<Item>(list->length++) = item;
}

// Each takes an item of the list's own type, only to know that type.
template <class Item>
PC_FUNCTION void pop(List* list, Item /*sample*/) {
  if (list->length > 0) release(referent(list->at<Item>(--list->length)));
}
template <class Item>
PC_FUNCTION void shift(List* list, Item /*sample*/) {
  if (list->length == 0) return;
  const Item first = list->at<Item>(0);
  list->items += sizeof(Item);  // NOLINT(bugprone-sizeof-expression): an item may be a pointer.
  --list->length;
  --list->room;
  ++list->dropped;
  release(referent(first));
}
// Makes the list reach an index that is past its end.
template <class Item>
PC_FUNCTION bool reach(List* list, i64 index, Item hole) {
  if (__builtin_expect(index != list->length || index >= list->room, false)) {
    if (index > list->length) list->has_gaps = 1;
    return list->heap->resize(*list, index < 0x7fffffffffffffffLL ? index + 1 : index);
  }
  add(list, hole);
  return true;
}

PC_FUNCTION List* new_list(Heap* heap, i64 holds, bool is_hash, i64 length) {
  return heap->make(*heap, static_cast<Holds>(holds), is_hash, length);
}
PC_FUNCTION bool resize(List* list, i64 length) {
  if (length > list->length) list->has_gaps = 1;
  return list->heap->resize(*list, length);
}
// What the two lists hold is for the paralleliser to read.
PC_FUNCTION bool splice(List* list, i64 offset, i64 count, List* inserted, i64 /*holds*/,
                        i64 /*inserted_holds*/) {
  return list->heap->splice(*list, offset, count, *inserted);
}
PC_FUNCTION bool repeat(List* list, i64 times) { return list->heap->repeat(*list, times); }
PC_FUNCTION bool sort(List* list, bool downwards) { return list->heap->sort(*list, downwards); }
PC_FUNCTION bool add_entries(List* list, List* hash, i64 wanted) {
  return list->heap->add_entries(*list, *hash, static_cast<Entries>(wanted));
}

// It is past the end of the hash if the key has none.
PC_FUNCTION i64 place_in_hash(const u8* /*pool*/, List* hash, Boxed key) {
  return hash->heap->find_key(*hash, key);
}
PC_FUNCTION i64 key_count(List* hash) { return hash->heap->count_keys(*hash); }
// Of a key that has no place yet. Gives the place.
PC_FUNCTION i64 add_key(Heap* heap, List* hash, Boxed key) { return heap->add_key(*hash, key); }
PC_FUNCTION bool delete_key(List* hash, i64 place) { return hash->heap->delete_key(*hash, place); }

PC_FUNCTION i64 build_text(Heap* heap, const u8* pool, i64 how, Boxed first, Boxed second) {
  return heap->make_text(*heap, pool, static_cast<TextEdit>(how), first, second);
}
// How many bytes of the pool lie past the mark.
PC_FUNCTION i64 texts_since(Heap* heap, i64 mark) { return heap->texts_end - mark; }
// Drops the strings past the mark that no list holds, and moves the others. Gives how many bytes may lie
// past the mark before that is worth doing again.
PC_FUNCTION i64 collect_texts(Heap* heap, const u8* pool, i64 mark) {
  return heap->collect_texts(*heap, pool, mark);
}

// See runtime::Embedder.
PC_FUNCTION bool call_host(List* results, const u8* pool, List* request) {
  return results->heap->call_host(*results, pool, *request);
}

// From a hash, or from a list of keys and values.
PC_FUNCTION bool merge(List* hash, List* other) { return hash->heap->merge(*hash, *other); }

}  // namespace pc
