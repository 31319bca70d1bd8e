// The heap's operations on hashes.

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/heap/heap.hpp"
#include "runtime/heap/items.hpp"

namespace percuda::runtime {

pc::Boxed Heap::key_at(const pc::List& hash, pc::i64 place) {
  return place < constant_keys_ ? pool_.keys().key_at(place) : hash.keys->table.key_at(place);
}

KeyTable Heap::all_keys_of(const pc::List& hash) {
  return hash.keys ? hash.keys->table.after(pool_.keys()) : pool_.keys();
}

void Heap::share_keys(pc::List& hash, const pc::List& other) {
  hash.keys = other.keys;
  if (hash.keys) ++hash.keys->owners;
}

void Heap::keep_order(const pc::List& hash, std::vector<pc::i64> places) {
  std::erase(places, pc::no_key);
  if (hash.origin != pc::Origin::Constant || !std::ranges::is_sorted(places))
    set_order(hash, std::move(places), false);
}

void Heap::set_order(const pc::List& hash, std::vector<pc::i64> places, bool is_arranged) {
  const std::size_t agreed = places.size();
  std::vector<bool> is_listed(hash.length);
  for (const pc::i64 place : places) is_listed[place] = true;
  for (pc::i64 place = 0; place < hash.length; ++place) {
    if (!is_listed[place]) places.push_back(place);
  }
  orders_[&hash] = {std::move(places), agreed, is_arranged};
}

// Compiled code gives a hash a constant key by itself.
bool Heap::is_agreed(const pc::List& hash, const Order& order) {
  for (auto step = static_cast<pc::i64>(order.agreed); step < hash.length; ++step) {
    if (has_entry_at(hash, step < std::ssize(order.places) ? order.places[step] : step)) return false;
  }
  return true;
}

std::span<const pc::i64> Heap::arrangement_of(const pc::List& hash) const {
  const auto found = orders_.find(&hash);
  if (found == orders_.end() || !found->second.is_arranged || !is_agreed(hash, found->second)) return {};
  return found->second.places;
}

// Perl lists a hash in one order until it gets another key, and so must the kernel and then its caller.
void Heap::arrange(const pc::List& hash) {
  constexpr std::size_t fewest_buckets = 8;
  if (!embedder || hash.origin == pc::Origin::Constant || is_in_iteration(hash)) return;
  if (const auto found = orders_.find(&hash); found != orders_.end() && is_agreed(hash, found->second))
    return;
  const std::size_t mask = std::bit_ceil(std::max<std::size_t>(count_keys_of(hash), fewest_buckets)) - 1;
  std::vector<std::pair<std::size_t, pc::i64>> buckets;
  for (pc::i64 place = 0; place < hash.length; ++place) {
    if (has_entry_at(hash, place))
      buckets.emplace_back(embedder->hash_of(pool_.spelling_of(key_at(hash, place))) & mask, place);
  }
  std::ranges::sort(buckets);
  std::vector<pc::i64> places(buckets.size());
  std::ranges::transform(buckets, places.begin(), &std::pair<std::size_t, pc::i64>::second);
  set_order(hash, std::move(places), true);
}

void Heap::drop_keys(pc::List& hash) {
  if (!cursors_.empty()) cursors_.erase(&hash);
  if (!orders_.empty()) orders_.erase(&hash);
  pc::Keys* const keys = std::exchange(hash.keys, nullptr);
  if (!keys || --keys->owners > 0) return;
  bytes_ -= keys->table.bytes();
  keys_.erase(keys);
  const std::unique_ptr<pc::Keys> dead(keys);
}

KeyTable& Heap::table_to_change(pc::List& hash) {
  if (hash.keys && hash.keys->owners == 1) return hash.keys->table;
  auto own = std::make_unique<pc::Keys>(pc::Keys{hash.keys ? hash.keys->table : KeyTable(constant_keys_), 1});
  keys_.insert(own.get());
  bytes_ += own->table.bytes();
  if (hash.keys) --hash.keys->owners;
  return (hash.keys = own.release())->table;
}

bool Heap::has_entry_at(const pc::List& hash, pc::i64 place) {
  return hash.at<pc::Boxed>(place).tag != pc::Tag::Missing && place != of(hash).class_place_;
}

// An object keeps its class.
void Heap::clear_hash(pc::List& hash) {
  of(hash).drop_keys(hash);
  for (pc::i64 place = 0; place < hash.length; ++place) {
    if (has_entry_at(hash, place)) pc::set(&hash, place, pc::box_missing());
  }
  hash.length = std::min<pc::i64>(hash.length, of(hash).constant_keys_);
}

pc::i64 Heap::place_of_key(const pc::List& hash, pc::Boxed key) noexcept {
  Heap& self = of(hash);
  const pc::u8* const pool = self.pool_.data();
  const pc::Key wanted = pc::key_for(pool, key);
  const pc::i64 place = hash.keys ? hash.keys->table.find(pool, wanted) : pc::no_key;
  return place != pc::no_key || self.constant_keys_ == 0 ? place : self.pool_.keys().find(pool, wanted);
}

pc::i64 Heap::count_keys_of(const pc::List& hash) noexcept {
  pc::i64 count = hash.keys ? hash.keys->table.count() : 0;
  for (pc::i64 place = std::min<pc::i64>(hash.length, of(hash).constant_keys_); place-- > 0;)
    count += has_entry_at(hash, place) ? 1 : 0;
  return count;
}

pc::i64 Heap::add_key_to(pc::List& hash, pc::Boxed key) noexcept {
  Heap& self = of(hash);
  if (const auto order = self.orders_.find(&hash); order != self.orders_.end()) order->second.agreed = 0;
  const pc::u8* const pool = self.pool_.data();
  pc::i64 place =
      self.constant_keys_ == 0 ? pc::no_key : self.pool_.keys().find(pool, pc::key_for(pool, key));
  const auto add = [&] {
    KeyTable& table = self.table_to_change(hash);
    const std::size_t before = table.bytes();
    place = table.add(pool, key);
    self.bytes_ += table.bytes() - before;
  };
  if (place == pc::no_key && !self.noting_failure(add)) return pc::heap_failed;
  if (!self.may_hold(self.bytes_)) return self.refuse_length(hash.length), pc::heap_failed;
  if (place == hash.length && place < hash.room) ++hash.length;
  if (place >= hash.length && !resize_list(hash, place + 1)) return pc::heap_failed;
  hash.at<pc::Boxed>(place) = pc::box_undef();
  return place;
}

bool Heap::delete_key_at(pc::List& hash, pc::i64 place) noexcept {
  Heap& self = of(hash);
  const auto remove = [&] { self.table_to_change(hash).remove(self.pool_.data(), place); };
  if (place >= self.constant_keys_ && !self.noting_failure(remove)) return false;
  pc::set(&hash, place, pc::box_missing());
  return true;
}

bool Heap::put_entry(pc::List& hash, pc::Boxed key, pc::Boxed value) {
  pc::i64 place = place_of_key(hash, key);
  if (place >= hash.length) place = add_key_to(hash, key);
  if (place != pc::heap_failed) pc::set(&hash, place, value);
  return place != pc::heap_failed;
}

bool Heap::add_entry(pc::List& list, const pc::List& hash, pc::i64 place, pc::Entries wanted) {
  const auto push = [&](pc::Boxed item) {
    if (!pc::reserve(&list, list.length + 1) || !put(list, list.length, item)) return false;
    pc::retain(pc::unbox_list(item));
    ++list.length;
    return true;
  };
  return (wanted == pc::Entries::Values || push(of(hash).key_at(hash, place))) &&
         (wanted == pc::Entries::Keys || push(boxed_item(hash, place)));
}

bool Heap::add_entries_of(pc::List& list, const pc::List& hash, pc::Entries wanted) noexcept {
  Heap& self = of(list);
  if (wanted == pc::Entries::Arrange) return self.noting_failure([&] { self.arrange(hash); });
  const auto order = self.orders_.find(&hash);
  const auto place_at = [&](pc::i64 step) {
    return order != self.orders_.end() && step < std::ssize(order->second.places) ? order->second.places[step]
                                                                                  : step;
  };
  const auto next_from = [&](pc::i64 step) {
    while (step < hash.length && !has_entry_at(hash, place_at(step))) ++step;
    return step;
  };
  if (wanted == pc::Entries::NextPair) {
    const auto cursor = self.cursors_.find(&hash);
    const pc::i64 step = next_from(cursor == self.cursors_.end() ? 0 : cursor->second);
    if (step < hash.length)
      return self.noting_failure([&] { self.cursors_[&hash] = step + 1; }) &&
             add_entry(list, hash, place_at(step), wanted);
  }
  if (!self.cursors_.empty()) self.cursors_.erase(&hash);
  if (wanted >= pc::Entries::NextPair) return true;

  if (!self.may_go_through(hash.length)) return false;
  for (pc::i64 step = next_from(0); step < hash.length; step = next_from(step + 1)) {
    if (!add_entry(list, hash, place_at(step), wanted)) return false;
  }
  return true;
}

bool Heap::add_pairs(pc::List& hash, const pc::List& pairs) {
  Heap& self = of(hash);
  if (pairs.length % 2 != 0) return self.refuse(Code::Type, "Odd number of elements in hash assignment");
  for (pc::i64 at = 0; at < pairs.length; at += 2) {
    const pc::Boxed key = boxed_item(pairs, at);
    if (!pc::has_bytes(key)) {
      return self.refuse(Code::NotSupported,
                         "not supported: a key in a list that is a fraction, a reference or uninitialized",
                         "use strings or whole numbers, or put a fraction in quotes");
    }
    if (!put_entry(hash, key, boxed_item(pairs, at + 1))) return false;
  }
  return true;
}

bool Heap::merge_hashes(pc::List& hash, const pc::List& other) noexcept {
  Heap& self = of(hash);
  if (!self.may_go_through(other.length)) return false;
  if (!other.is_hash) return add_pairs(hash, other);
  if (!self.cursors_.empty()) self.cursors_.erase(&other);

  if (!hash.keys) share_keys(hash, other);
  const pc::i64 alike =
      hash.keys == other.keys ? other.length : std::min<pc::i64>(other.length, self.constant_keys_);
  if (hash.length < alike && !resize_list(hash, alike)) return false;
  for (pc::i64 place = 0; place < other.length; ++place) {
    if (!has_entry_at(other, place)) continue;
    if (place < alike) {
      pc::set(&hash, place, boxed_item(other, place));
    } else if (!put_entry(hash, self.key_at(other, place), boxed_item(other, place))) {
      return false;
    }
  }
  return true;
}

}  // namespace percuda::runtime
