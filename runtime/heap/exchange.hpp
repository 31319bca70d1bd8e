#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/heap/heap.hpp"
#include "runtime/heap/survey.hpp"
#include "src/ir/ir.hpp"

namespace percuda::runtime {

// Copies a plain kernel's arrays and hashes onto a heap, and after the run brings back what it changed or
// returned. Until then the caller's own are untouched.
class Exchange {
 public:
  // Without `keeps_false`, perl's false comes back as 0.
  Exchange(const ir::Kernel& kernel, const Survey& survey, TextPool& pool, bool keeps_false);

  Heap& heap() { return heap_; }
  pc::List* list_at(std::size_t found) const { return lists_[found]; }
  pc::List* returned() const { return returned_; }

  // Gives what the kernel returned. `typed` are the typed arrays that it used as they are.
  std::vector<Argument> hand_back(std::span<const ArrayPtr> typed);
  // If there is one after that, nothing has been handed back.
  const std::optional<Diagnostic>& failed_guard() const { return failed_guard_; }

 private:
  // Where the entries of a hash have gone.
  struct Layout {
    const Hash* source = nullptr;
    const pc::List* hash = nullptr;
    std::vector<pc::i64> places;
  };

  pc::List* make(pc::Holds holds, bool is_hash, std::size_t length);
  pc::List* make_given(std::size_t shape, bool is_hash, std::size_t length);
  void fill(pc::List& list, const Survey::Found& source);
  void fill_items(pc::List& list, const List& source, std::size_t first);
  void fill_texts(pc::List& list, const Texts& texts);
  void fill_hash(pc::List& hash, const Survey::Found& source);
  void refuse_unfinished_iteration(const pc::List& hash) const;
  pc::Boxed brought_in(const Argument& item);

  ArrayPtr typed_array_at(pc::u64 address) const;
  void guard_rounding(double fraction);
  Argument taken_out(pc::Boxed item, int depth);
  std::vector<ListPtr> copies_of_rows(const pc::List& list) const;
  bool has_holes(const pc::List& list) const { return !stores_undef_ || list.has_gaps; }
  std::string_view class_of(const pc::List& array) {
    return keeps_false_ && array.class_name != 0 ? pool_.text(array.class_name) : "";
  }
  List items_of(const pc::List& list, int depth);
  Hash entries_of(const pc::List& hash, int depth);
  bool is_unchanged(pc::List& list, const Survey::Found& source);
  bool is_same(pc::Boxed item, const Argument& before);
  void write_typed(const Survey::Found& source) const;

  // exchange_rows.cpp
  void fill_rows(pc::List& list, const Survey::Found& source);
  bool lend_rows(pc::List& list, const Survey::Found& source);
  void fill_array_row(pc::List& row, const Rows& rows, std::size_t number);
  // For a list that was given, and is not among `outside_`.
  Argument as_row(const pc::List& list);
  bool has_its_rows(const pc::List& list, const Rows& rows) const;
  std::vector<std::pair<Rows*, RowStores>> find_all_stores();
  RowStores find_stores(const Rows& rows);
  void find_stores_in_array(const pc::List& row, const Rows& rows, std::size_t number, RowStores& stores);

  const ir::Kernel& kernel_;
  const Survey& survey_;
  TextPool& pool_;
  bool keeps_false_;
  bool stores_undef_ = std::ranges::any_of(kernel_.lists, &ir::ListClass::may_store_undef);
  Heap heap_{pool_};
  std::vector<pc::List*> lists_;                     // By what the survey found.
  std::unordered_map<std::size_t, Layout> layouts_;  // Of the last hash of each shape.
  std::unordered_map<const Rows*, Bulk<const pc::List*>> rows_;
  int row_searches_ = 0;
  pc::List* returned_ = nullptr;
  std::span<const ArrayPtr> typed_;
  std::optional<Diagnostic> failed_guard_;
  std::unordered_map<const pc::List*, Argument> outside_;
};

}  // namespace percuda::runtime
