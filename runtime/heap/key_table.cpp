#include "runtime/heap/key_table.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace percuda::runtime {
namespace {

constexpr pc::Key free_entry{0, 0, static_cast<pc::u32>(pc::no_key)};

// A key has only so many bits of hash.
constexpr std::size_t most_entries = std::size_t{1} << 28;

}  // namespace

std::span<const pc::Key> KeyTable::entries() const {
  return entries_.empty() ? std::span(&free_entry, 1) : std::span(entries_);
}

std::size_t KeyTable::bytes() const {
  return sizeof(KeyTable) + entries_.capacity() * sizeof(pc::Key) + keys_.capacity() * sizeof(pc::Boxed);
}

// The entry is free, or its key is new.
void KeyTable::enter(pc::Key entry) {
  if (entry.place == pc::no_key) return;
  pc::u32 at = entry.check / pc::Key::forms & mask();
  while (entries_[at].place != pc::no_key) at = (at + 1) & mask();
  entries_[at] = entry;
}

void KeyTable::grow() {
  if (entries_.size() >= most_entries) throw std::bad_alloc();
  const std::size_t size = std::max<std::size_t>(4, 2 * entries_.size());
  keys_.reserve(size / 2);
  for (const pc::Key& entry : std::exchange(entries_, Bulk<pc::Key>(size, free_entry))) enter(entry);
}

KeyTable KeyTable::after(const KeyTable& first) const {
  KeyTable both = first;
  while (2 * (first.count() + count()) >= std::ssize(both.entries_)) both.grow();
  for (const pc::Key& entry : entries_) both.enter(entry);
  both.keys_.insert(both.keys_.end(), keys_.begin(), keys_.end());
  both.free_places_ = free_places_;
  return both;
}

pc::i64 KeyTable::add(const pc::u8* pool, pc::Boxed key) {
  if (2 * (count() + 1) > std::ssize(entries_)) grow();
  pc::Key entry = pc::key_for(pool, key);
  if (key.tag == pc::Tag::Fraction) key = pc::box_integer(pc::convert<pc::i64>(pc::unbox_fraction(key)));
  if (pc::is_boolean(key)) key = pc::box_text(key.bits == pc::true_text ? pc::make_text('1', 1) : 0);
  if (free_places_.empty()) {
    entry.place = static_cast<pc::u32>(end());
    keys_.push_back(key);
  } else {
    entry.place = free_places_.back();
    free_places_.pop_back();
    keys_[entry.place - first_place_] = key;
  }
  enter(entry);
  return entry.place;
}

// The entries after it move up, so that no probe ends at the gap too soon.
void KeyTable::remove(const pc::u8* pool, pc::i64 place) {
  free_places_.push_back(static_cast<pc::u32>(place));
  const pc::Boxed key = std::exchange(keys_[place - first_place_], pc::box_missing());
  pc::u32 gap = pc::entry_for(pool, entries_.data(), mask(), pc::key_for(pool, key));
  for (pc::u32 at = (gap + 1) & mask(); entries_[at].place != pc::no_key; at = (at + 1) & mask()) {
    const pc::u32 home = entries_[at].check / pc::Key::forms;
    if (((at - home) & mask()) < ((at - gap) & mask())) continue;
    entries_[std::exchange(gap, at)] = entries_[at];
  }
  entries_[gap] = free_entry;
}

void KeyTable::for_each_text(FunctionRef<void(pc::u64&)> visit) {
  for (pc::Boxed& key : keys_) {
    if (key.tag == pc::Tag::Text) visit(key.bits);
  }
}

void KeyTable::update_entries() {
  for (pc::Key& entry : entries_) {
    if (entry.check % pc::Key::forms == pc::Key::long_text) entry.bits = key_at(entry.place).bits;
  }
}

}  // namespace percuda::runtime
