#pragma once

#include <optional>

#include "runtime/runner/argument.hpp"
#include "src/prelude/list.hpp"

namespace percuda::runtime {

// The rows of numbers in an argument, when the kernel changes none of them. Their items stay where the caller
// has them, one row after another, so a parallel loop can take all of them at once.
class ConstantRows {
 public:
  // Null unless the cells are just as lists that hold such items have them.
  static const std::byte* cells_for(pc::Holds holds, const List& cells);

  // Makes them the items of `holder`, which has their number of holes. `rows` must outlive this.
  ConstantRows(pc::List& holder, const Rows& rows, pc::Holds holds);

  std::int64_t count() const { return std::ssize(lists_); }
  pc::Holds holds() const { return lists_.front().list.holds; }
  const pc::List& operator[](std::int64_t row) const { return lists_[row].list; }
  // Where the row starts among all the cells. It may be one past the last.
  std::int64_t first_cell(std::int64_t row) const { return static_cast<std::int64_t>(rows_.first_cell(row)); }
  // Nothing if they are ragged.
  std::optional<std::int64_t> width() const { return width_; }

  // Whether the list is their holder, and still has just these rows.
  bool are_items_of(const pc::List& list) const;
  std::optional<std::int64_t> number_of(const pc::List& row) const;

 private:
  union Header {
    Header() {}  // NOLINT(*-member-init, *-use-equals-default): threads set them.
    pc::List list;
  };

  const pc::List& holder_;
  const Rows& rows_;
  Bulk<Header> lists_;
  std::optional<std::int64_t> width_;
};

}  // namespace percuda::runtime
