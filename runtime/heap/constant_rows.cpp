#include "runtime/heap/constant_rows.hpp"

#include "runtime/threads/threads.hpp"

namespace percuda::runtime {

const std::byte* ConstantRows::cells_for(pc::Holds holds, const List& cells) {
  const auto* integers = std::get_if<Bulk<std::int64_t>>(&cells.items);
  const auto* doubles = std::get_if<Bulk<double>>(&cells.items);
  if (integers && holds == pc::Holds::Integers) return reinterpret_cast<const std::byte*>(integers->data());
  return doubles && holds == pc::Holds::Fractions ? reinterpret_cast<const std::byte*>(doubles->data())
                                                  : nullptr;
}

// Each has one reference from its holder, and one that keeps it alive.
ConstantRows::ConstantRows(pc::List& holder, const Rows& rows, pc::Holds holds)
    : holder_(holder), rows_(rows) {
  MemoryBudget::spend(rows.count * sizeof(Header));
  lists_.resize(rows.count);
  // NOLINTNEXTLINE(*-const-cast): nothing writes to a constant list.
  auto* const cells = reinterpret_cast<pc::u8*>(const_cast<std::byte*>(cells_for(holds, rows.cells)));
  threads::for_each_index(count(), threads::usual_grain / 4, [&](std::int64_t row) {
    const long length = first_cell(row + 1) - first_cell(row);
    lists_[row].list = {.items = cells + first_cell(row) * sizeof(double),
                        .length = length,
                        .room = length,
                        .heap = holder.heap,
                        .references = 2,
                        .holds = holds,
                        .origin = pc::Origin::Constant};
    holder.at<pc::List*>(row) = &lists_[row].list;
  });
  const auto is_like_first = [&](std::int64_t row) {
    return first_cell(row + 1) - first_cell(row) == first_cell(1);
  };
  if (threads::holds_for_all(count(), threads::usual_grain, is_like_first)) width_ = first_cell(1);
}

bool ConstantRows::are_items_of(const pc::List& list) const {
  if (&list != &holder_ || list.length != count()) return false;
  const auto is_in_place = [rows = &list.at<pc::List*>(0), own = lists_.data()](std::int64_t row) {
    return rows[row] == &own[row].list;
  };
  return list.origin == pc::Origin::Constant ||
         threads::holds_for_all(count(), threads::usual_grain, is_in_place);
}

std::optional<std::int64_t> ConstantRows::number_of(const pc::List& row) const {
  const std::size_t number =
      (reinterpret_cast<std::uintptr_t>(&row) - reinterpret_cast<std::uintptr_t>(lists_.data())) /
      sizeof(Header);
  return number < lists_.size() ? std::optional<std::int64_t>(number) : std::nullopt;
}

}  // namespace percuda::runtime
