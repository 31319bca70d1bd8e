#pragma once

// A parallel loop works on dense copies of its lists, and changes them only once all has gone well.

#include <map>

#include "src/standalone/helpers/list_heap.cuh"

namespace pc {

// Finds a list that is written and is also reached in another way.
class ListUses {
 public:
  bool may_use(const List& list, bool is_written) {
    const auto [known, is_new] = is_written_.try_emplace(&list, is_written);
    return is_new || !(is_written || known->second);
  }

  // Most rows have no reference but the one that has just been followed.
  bool may_use_row(const List& row, bool is_written) {
    return (row.references == 1 && is_written_.count(&row) == 0) || may_use(row, is_written);
  }

 private:
  std::map<const List*, bool> is_written_;
};

// Items in a buffer, as a list that does not own them.
inline List items_at(char* first, i64 length, Holds holds) {
  return {reinterpret_cast<u8*>(first), long(length), 0, 0, nullptr, 0, holds, false, 0};
}

inline List* new_row(List& list, i64 at, Holds holds, i64 length) {
  if (at >= list.length && !reach(&list, at, no_list())) return nullptr;
  List* const row = new_list(list.heap, i64(holds), false, length);
  if (row) set(&list, at, row);
  return row;
}

// A list and its rows, as one rectangle. A boxed item takes two elements, along one more axis.
class PackedList : public Buffer {
 public:
  struct Level {
    Holds holds;
    bool is_padded;  // Its lists may differ in length and may grow. They end at their last defined item.
  };

  // If it does not have items, only its lengths are read.
  PackedList(Attempt& attempt, ListUses& uses, List* list, std::vector<Level> levels, bool has_items,
             bool is_written)
      : Buffer(attempt.call, "an array of a loop", has_items ? sizeof(u64) : 1, {}),
        list_(list),
        levels_(std::move(levels)),
        holds_(levels_.back().holds),
        has_items_(has_items) {
    std::vector<std::int64_t> lengths(levels_.size(), -1);
    attempt.require(list && uses.may_use(*list, is_written) && survey(*list, 0, lengths, uses, is_written));
    for (std::int64_t& length : lengths) length = std::max<std::int64_t>(length, 0);
    if (holds_ == Holds::Boxed) lengths.push_back(2);
    reshape(lengths);
    if (has_items) fill = [this](char* items) { gather(list_, 0, items, bytes()); };
    attempt.use(*this);
  }

  void grow_to(std::vector<std::int64_t> extents) {
    extents.resize(shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) extents[axis] = std::max(extents[axis], shape[axis]);
    if (extents != shape) reshape(extents);
  }

  // With `marks`, holes become zeros, and stay holes in the list unless the loop marks them as updated.
  bool has_holes(Buffer* marks = nullptr) {
    if (!fetch(marks != nullptr)) return false;
    const List all = items_at(host_address(), bytes() / bytes_of_item(holds_), holds_);
    bool found = false;
    for (i64 at = 0; at < all.length && !found; ++at) found = item_of(all, at).tag >= Tag::Undef;
    if (marks && !marks_) marks->reshape(shape);
    if (!marks || !found || !marks->fetch(true)) return found || marks_;
    marks_ = marks;
    for (i64 at = 0; at < all.length; ++at) {
      const bool is_hole = item_of(all, at).tag >= Tag::Undef;
      reinterpret_cast<int*>(marks->host_address())[at] = !is_hole;
      if (is_hole) put_item(all, at, box_integer(0));
    }
    return true;
  }

  bool unpack() {
    if (!fetch(true) || (marks_ && !marks_->fetch(false))) return false;
    for (i64 at = 0; marks_ && at < size(); ++at) {
      if (reinterpret_cast<int*>(marks_->host_address())[at] == 0)
        put_item(items_at(host_address(), size(), holds_), at, box_undef());
    }
    return scatter(*list_, 0, host_address(), bytes());
  }

 private:
  bool is_last(size_t depth) const { return depth + 1 == levels_.size(); }
  static List* row_of(const List& list, i64 at) { return at < list.length ? list.at<List*>(at) : nullptr; }

  bool survey(const List& list, size_t depth, std::vector<std::int64_t>& lengths, ListUses& uses,
              bool is_written) const {
    const Level level = levels_[depth];
    if (list.holds != level.holds && (has_items_ || !is_last(depth))) return false;
    if (lengths[depth] >= 0 && lengths[depth] != list.length && !level.is_padded) return false;
    lengths[depth] = std::max<std::int64_t>(lengths[depth], list.length);
    for (i64 at = 0; !is_last(depth) && at < list.length; ++at) {
      const List* const row = row_of(list, at);
      if (row ? !uses.may_use_row(*row, is_written) || !survey(*row, depth + 1, lengths, uses, is_written)
              : !level.is_padded)
        return false;
    }
    return true;
  }

  void gather(const List* list, size_t depth, char* items, size_t span) const {
    if (list && !is_last(depth)) {
      for (i64 at = 0; at < shape[depth]; ++at)
        gather(row_of(*list, at), depth + 1, items + at * (span / shape[depth]), span / shape[depth]);
      return;
    }
    const List dense = items_at(items, span / bytes_of_item(holds_), holds_);
    if (list) std::copy_n(list->items, list->length * bytes_of_item(holds_), dense.items);
    for (i64 at = list ? list->length : 0; at < dense.length; ++at) put_item(dense, at, box_undef());
  }

  // Up to the last that is defined.
  i64 count_items(char* items, size_t span) const {
    List dense = items_at(items, span / bytes_of_item(holds_), holds_);
    while (dense.length > 0 && item_of(dense, dense.length - 1).tag >= Tag::Undef) --dense.length;
    return dense.length;
  }

  bool scatter(List& list, size_t depth, char* items, size_t span) const {
    if (is_last(depth)) {
      const i64 count = std::max<i64>(list.length, count_items(items, span));
      if (!reserve(&list, count)) return false;
      std::copy_n(items, count * bytes_of_item(holds_), list.items);
      list.length = count;
      return true;
    }
    for (i64 at = 0; at < shape[depth]; ++at) {
      const size_t inner = span / shape[depth];
      List* row = row_of(list, at);
      if (!row && count_items(items + at * inner, inner) == 0) continue;
      if (!row) row = new_row(list, at, levels_[depth + 1].holds, 0);
      if (!row || !scatter(*row, depth + 1, items + at * inner, inner)) return false;
    }
    return true;
  }

  List* const list_;
  const std::vector<Level> levels_;
  const Holds holds_;
  const bool has_items_;
  Buffer* marks_ = nullptr;
};

// Puts a loop's new items at the end of a list.
inline bool append_items(Buffer& items, List& list) {
  if (!items.fetch(false) || !reserve(&list, list.length + items.shape[0])) return false;
  std::copy_n(items.host_address(), items.bytes(), list.items + list.length * bytes_of_item(list.holds));
  list.length += items.shape[0];
  return true;
}

// Puts its new rows there, or at their own indices. A length is one more than the row's, or zero for no row.
inline bool put_rows(Buffer& rows, Buffer& lengths, Holds holds, bool appends, List& list) {
  if (!rows.fetch(false) || !lengths.fetch(false)) return false;
  const i64 first = appends ? list.length : 0;
  for (i64 at = 0; at < lengths.size(); ++at) {
    const i64 length = reinterpret_cast<i64*>(lengths.host_address())[at] - 1;
    List* const row = length < 0 ? nullptr : new_row(list, first + at, holds, length);
    if (length >= 0 && !row) return false;
    if (row)
      std::copy_n(rows.host_address() + at * (rows.bytes() / lengths.size()), length * bytes_of_item(holds),
                  row->items);
  }
  return true;
}

}  // namespace pc
