#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/array/bulk.hpp"
#include "src/prelude/list.hpp"
#include "src/prelude/text.hpp"
#include "src/support/function_ref.hpp"

namespace percuda::runtime {

// Gives keys their places, from a first one on. A key keeps its place until it is removed, and the place then
// goes to a later key. `pool` has the bytes of the keys.
class KeyTable {
 public:
  explicit KeyTable(pc::i64 first_place = 0) : first_place_(first_place) {}

  pc::i64 count() const { return std::ssize(keys_) - std::ssize(free_places_); }
  // Past the last place that has been given out.
  pc::i64 end() const { return first_place_ + std::ssize(keys_); }
  // As it was given; it is missing if the place is free.
  pc::Boxed key_at(pc::i64 place) const { return keys_[place - first_place_]; }
  // As `pc::entry_for` wants them.
  std::span<const pc::Key> entries() const;
  std::size_t bytes() const;

  // It is `pc::no_key` if the key has none.
  pc::i64 find(const pc::u8* pool, pc::Key key) const {
    return entries_.empty() ? pc::no_key : entries_[pc::entry_for(pool, entries_.data(), mask(), key)].place;
  }
  // The key is new.
  pc::i64 add(const pc::u8* pool, pc::Boxed key);
  void remove(const pc::u8* pool, pc::i64 place);

  // With the keys of a table whose places come before its own.
  KeyTable after(const KeyTable& first) const;

  // Shows the word of each string. If any is changed to that of an equal one, the entries must be updated.
  void for_each_text(FunctionRef<void(pc::u64&)> visit);
  void update_entries();

 private:
  pc::u32 mask() const { return static_cast<pc::u32>(entries_.size() - 1); }
  void enter(pc::Key entry);
  void grow();

  pc::i64 first_place_;
  Bulk<pc::Key> entries_;  // At most half full.
  Bulk<pc::Boxed> keys_;   // By place.
  std::vector<pc::u32> free_places_;
};

}  // namespace percuda::runtime

// Hashes that came with the same keys share these until one of them gains or loses a key.
struct pc::Keys {
  percuda::runtime::KeyTable table;
  std::size_t owners = 0;
};
