#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <forward_list>
#include <functional>
#include <new>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "runtime/array/host_buffer.hpp"
#include "runtime/heap/constant_rows.hpp"
#include "runtime/heap/embedder.hpp"
#include "runtime/heap/key_table.hpp"
#include "runtime/heap/text_edits.hpp"
#include "runtime/heap/text_pool.hpp"
#include "src/prelude/list.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/memory_budget.hpp"

namespace percuda::runtime {

// The lists of one call of a plain kernel. Each is freed when its last reference goes, and all go with the
// heap, so neither an error nor a cycle leaks. Compiled code calls in here, so nothing throws.
class Heap : public pc::Heap {
 public:
  explicit Heap(TextPool& pool);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // After one of the functions has failed: why, as an error at that place.
  std::optional<Diagnostic> problem_at(Span span) const;
  std::size_t bytes_held() const { return bytes_; }

  // The pool, as a kernel that builds strings needs it. Nothing else may be added to it afterwards.
  ArrayPtr open_texts();
  TextPool& texts() { return pool_; }

  pc::Boxed key_at(const pc::List& hash, pc::i64 place);
  // With the constant keys too, whether or not the hash has values for them.
  KeyTable all_keys_of(const pc::List& hash);
  [[nodiscard]] static bool put_entry(pc::List& hash, pc::Boxed key, pc::Boxed value);
  // The hash has only constant keys so far. Its length is the caller's concern.
  static void share_keys(pc::List& hash, const pc::List& other);
  // Has its entries listed in the order of these places, of which any may be `no_key`.
  void keep_order(const pc::List& hash, std::vector<pc::i64> places);
  // The places of its entries, if the embedder is to give them this order. Else nothing.
  std::span<const pc::i64> arrangement_of(const pc::List& hash) const;
  // Whether `each` has stopped short of its end.
  bool is_in_iteration(const pc::List& hash) const { return cursors_.contains(&hash); }

  // Null unless the list holds just such rows.
  const ConstantRows* constant_rows_in(const pc::List& list) const {
    const auto found = std::ranges::find_if(
        constant_rows, [&](const ConstantRows& rows) { return rows.are_items_of(list); });
    return found == constant_rows.end() ? nullptr : &*found;
  }

  std::forward_list<ConstantRows> constant_rows;
  Embedder* embedder = nullptr;
  // If it is set, each operation on a long list calls it first, and fails with what it gives.
  std::function<std::optional<Diagnostic>()> why_to_stop;
  // If it is set, it may sort a list of numbers more quickly, and then gives true. It must not throw.
  std::function<bool(pc::List&, bool downwards)> sort_elsewhere;

 private:
  // How many 8-byte words lie behind a list of each size class.
  static constexpr std::array<std::size_t, 3> inline_words{2, 10, 26};

  // A long fill looks for the signal to stop after this many items.
  static constexpr pc::i64 items_between_looks = 1 << 20;

  // The lists of one size class. A freed one has the next in its `items`.
  struct Slabs {
    std::vector<HostBuffer> blocks;
    std::vector<std::size_t> counts;  // Of the lists taken from each block so far.
    std::size_t last_capacity = 0;
    pc::List* freed = nullptr;
  };

  // That in which a hash is listed.
  struct Order {
    std::vector<pc::i64> places;  // The first of them.
    std::size_t agreed = 0;       // So many of those are in the embedder's order.
    bool is_arranged = false;     // The embedder's hash is yet to get it.
  };

  static Heap& of(const pc::List& list) { return static_cast<Heap&>(*list.heap); }

  // heap.cpp
  static pc::List* make_list(pc::Heap& heap, pc::Holds holds, bool is_hash, pc::i64 length) noexcept;
  static void free_list(pc::List& list) noexcept;
  static bool reserve_items(pc::List& list, pc::i64 length) noexcept;
  static bool make_room_in_front(pc::List& list, pc::i64 count);
  static bool reallocate(pc::List& list, pc::i64 in_front, pc::i64 room);
  pc::i64 least_hash_length() const { return std::min(pc::most_sure_places, constant_keys_); }
  void for_each_list(FunctionRef<void(pc::List&)> visit);
  pc::List* take_list(pc::u8 size_class);
  void free_items(pc::List& list);
  bool refuse(Code code, std::string message, std::string help = {});
  bool may_hold(std::size_t bytes);
  bool may_go_through(pc::i64 items);
  bool fill_with_holes(pc::List& list, pc::i64 end);
  bool refuse_length(Int128 length);

  // edits.cpp
  static bool resize_list(pc::List& list, pc::i64 length) noexcept;
  static bool splice_list(pc::List& list, pc::i64 offset, pc::i64 count, const pc::List& inserted) noexcept;
  static bool open_gap(pc::List& list, pc::i64 offset, pc::i64 count, pc::i64 wanted);
  static bool repeat_list(pc::List& list, pc::i64 times) noexcept;
  static bool sort_list(pc::List& list, bool downwards) noexcept;
  static bool sort_here(pc::List& list, bool downwards);
  static bool put(pc::List& list, pc::i64 index, pc::Boxed value);

  // hashes.cpp
  static pc::i64 place_of_key(const pc::List& hash, pc::Boxed key) noexcept;
  static pc::i64 count_keys_of(const pc::List& hash) noexcept;
  static pc::i64 add_key_to(pc::List& hash, pc::Boxed key) noexcept;
  static bool delete_key_at(pc::List& hash, pc::i64 place) noexcept;
  static bool add_entries_of(pc::List& list, const pc::List& hash, pc::Entries wanted) noexcept;
  static bool merge_hashes(pc::List& hash, const pc::List& other) noexcept;
  static bool add_entry(pc::List& list, const pc::List& hash, pc::i64 place, pc::Entries wanted);
  static bool add_pairs(pc::List& hash, const pc::List& pairs);

  static bool has_entry_at(const pc::List& hash, pc::i64 place);
  static void clear_hash(pc::List& hash);
  static bool is_agreed(const pc::List& hash, const Order& order);
  void set_order(const pc::List& hash, std::vector<pc::i64> places, bool is_arranged);
  void arrange(const pc::List& hash);
  KeyTable& table_to_change(pc::List& hash);
  void drop_keys(pc::List& hash);

  // host_calls.cpp
  static bool call_embedder(pc::List& results, const pc::u8* pool, const pc::List& request) noexcept;
  pc::i64 place_of_constant(std::string_view key);
  Argument for_embedder(pc::Boxed item);
  // With a count for the caller.
  pc::Boxed from_embedder(const Argument& value);

  // texts.cpp
  static pc::i64 make_text_of(pc::Heap& heap, const pc::u8* pool, pc::TextEdit how, pc::Boxed first,
                              pc::Boxed second) noexcept;
  static pc::i64 collect_texts_after(pc::Heap& heap, const pc::u8* pool, pc::i64 mark) noexcept;

  // False if the work throws.
  template <class Work>
  bool noting_failure(const Work& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      problem_ = error.diagnostic();
      return false;
    } catch (const std::bad_alloc&) {
      return refuse(Code::Memory, "out of memory for a string or a hash");
    }
  }

  TextPool& pool_;
  const pc::i64 constant_keys_;
  const pc::i64 class_place_;  // Of `core::class_key`, or `pc::no_key`.
  std::optional<TextEditor> editor_;
  std::unordered_set<pc::Keys*> keys_;                    // All that some hash has.
  std::unordered_map<const pc::List*, pc::i64> cursors_;  // The step at which `each` goes on.
  std::unordered_map<const pc::List*, Order> orders_;     // Any other is listed in the order of its places.
  std::array<Slabs, inline_words.size()> slabs_;          // By size class.
  std::size_t bytes_ = 0;
  MemoryCharge charge_;
  std::optional<Diagnostic> problem_;
};

}  // namespace percuda::runtime
