#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/heap/heap.hpp"
#include "src/parallel/offload.hpp"

namespace percuda::offload {

// Whether a packed copy of the list may serve a later visit. An array of constant rows is often written only
// in that a missing row would be made, so it may, as long as it has the same rows.
bool may_be_kept(const pc::List& list);

// Lays out all that a loop can reach from some lists, as parallel::ListImage says. They must not change
// meanwhile.
class Image {
 public:
  // A root may be null.
  Image(const parallel::ListImage& plan, runtime::Heap& heap, std::span<pc::List* const> roots,
        std::span<const pc::List* const> watched);

  std::int64_t slots() const { return slots_; }
  // If not, it has no planes.
  bool fits() const { return slots_ <= parallel::ListImage::most_slots; }
  bool is_constant() const { return is_constant_; }
  // It is sure only of a list that is watched, or that has several references.
  bool has(const pc::List& list) const { return headers_.contains(&list) && headers_.at(&list) != 0; }
  bool reaches_any_twice() const { return reaches_any_twice_; }

  runtime::ArrayPtr plane(parallel::ListImage::Plane which) const;

 private:
  // A list, or a stretch of the items of a long one.
  struct Placed {
    const pc::List* list;
    std::uint32_t header;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t first_row = 0;  // Among `rows_`.
  };

  // Rows that lie one after another here too.
  struct Block {
    const pc::List* holder;
    const runtime::ConstantRows* rows;
    std::uint32_t first;

    std::uint32_t header_of(std::int64_t row) const { return first + row + rows->first_cell(row); }
  };

  const Block* block_in(const pc::List& list) const;
  std::int64_t length_of(const pc::List& list) const;
  bool follows(const pc::List& list, std::int64_t place) const;
  std::uint32_t take(std::int64_t slots);
  std::uint32_t place(const pc::List* list);
  void put_words(const Placed& placed, std::int64_t* words) const;

  template <class Element, class Put>
  runtime::ArrayPtr filled(Storage storage, const Put& put) const;

  const parallel::ListImage& plan_;
  std::vector<pc::List*> roots_;
  std::vector<Placed> placed_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t>
      rows_;  // The header of each reference that is followed, list by list, after the roots'.
  std::unordered_map<const pc::List*, std::uint32_t> headers_;

  struct Table {
    runtime::KeyTable keys;
    std::uint32_t slot;
  };
  runtime::Heap& heap_;
  std::unordered_map<const pc::Keys*, Table> tables_;
  std::int64_t slots_ = 0;
  bool is_constant_ = true;
  bool reaches_any_twice_ = false;
};

// A table of keys as `pc::place_in_table` wants it.
std::int64_t words_of_table(const runtime::KeyTable& keys);
void put_table(const runtime::KeyTable& keys, std::int64_t* words);

}  // namespace percuda::offload
