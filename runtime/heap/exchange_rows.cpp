// The part of the exchange that is for Rows.

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "runtime/heap/exchange.hpp"
#include "runtime/heap/items.hpp"
#include "runtime/threads/threads.hpp"
#include "runtime/values/lists.hpp"
#include "src/support/deadline.hpp"

namespace percuda::runtime {
namespace {

constexpr std::size_t rows_between_polls = 1 << 16;
// Fewer are as quickly copied, and the heap looks through all the blocks of rows that it was lent.
constexpr std::size_t fewest_lent_rows = 256;

constexpr std::size_t cell_size = sizeof(double);

}  // namespace

void Exchange::fill_array_row(pc::List& row, const Rows& rows, std::size_t number) {
  const std::size_t first = rows.first_cell(number);
  const std::byte* const same = ConstantRows::cells_for(row.holds, rows.cells);
  if (!same) return fill_items(row, rows.cells, first);
  if (row.length > 0) std::memcpy(row.items, same + first * cell_size, row.length * cell_size);
}

bool Exchange::lend_rows(pc::List& list, const Survey::Found& source) {
  const Rows& rows = *source.list->rows;
  const ir::ListClass& row_class = kernel_.lists[source.row_shape];
  const auto holds = static_cast<pc::Holds>(row_class.holds);
  if (row_class.written || list.holds != pc::Holds::Lists || rows.count < fewest_lent_rows ||
      !ConstantRows::cells_for(holds, rows.cells))
    return false;
  const ConstantRows& lent = heap_.constant_rows.emplace_front(list, rows, holds);
  Bulk<const pc::List*>& made = rows_[&rows];
  made.resize(rows.count);
  threads::for_each_index(lent.count(), threads::usual_grain,
                          [&](std::int64_t row) { made[row] = &lent[row]; });
  return true;
}

void Exchange::fill_rows(pc::List& list, const Survey::Found& source) {
  if (lend_rows(list, source)) return;
  const Rows& rows = *source.list->rows;
  std::vector<pc::i64> places;
  places.reserve(rows.keys.size() + 1);
  // A key may be only in the kernel's other form.
  for (const std::string& key : rows.keys)
    places.push_back(static_cast<pc::i64>(pool_.place_of_constant(key).value_or(pc::no_key)));
  const bool has_class = pool_.class_place() && !rows.class_name.empty();
  const pc::Boxed class_name = has_class ? pc::box_text(pool_.add_class(rows.class_name)) : pc::box_undef();
  if (has_class) places.push_back(static_cast<pc::i64>(pool_.class_place().value()));
  const pc::i64 length = places.empty() ? 0 : std::ranges::max(places) + 1;

  Bulk<const pc::List*>& made = rows_[&rows];
  made.reserve(rows.count);
  for (std::size_t number = 0; number < rows.count; ++number) {
    if (number % rows_between_polls == 0) Deadline::poll();
    const std::size_t first = rows.first_cell(number);
    pc::List& row =
        *make_given(source.row_shape, rows.are_records, rows.are_records ? 0 : rows.ends[number] - first);
    made.push_back(&row);
    pc::retain(&row);
    std::ignore = put_item(list, static_cast<pc::i64>(number), pc::box_list(&row));
    if (!rows.are_records) {
      fill_array_row(row, rows, number);
      continue;
    }
    if (row.length < length && !pc::resize(&row, length)) throw Error(heap_.problem_at(kernel_.span).value());
    const auto& cells = std::get<std::vector<Argument>>(rows.cells.items);
    for (std::size_t column = 0; column < rows.keys.size(); ++column) {
      if (places[column] != pc::no_key) row.at<pc::Boxed>(places[column]) = brought_in(cells[first + column]);
    }
    if (has_class) row.at<pc::Boxed>(places.back()) = class_name;
  }
}

// A kernel mostly hands back one or two of them, or else a great many.
Argument Exchange::as_row(const pc::List& list) {
  constexpr int most_searches = 8;
  const auto stand_in = [](const Survey::Found& source, std::size_t number) {
    if (source.list->rows->are_records)
      return Argument{std::make_shared<Hash>(Hash{.tag = source.list->tag, .row = number + 1})};
    return Argument{std::make_shared<List>(List{.tag = source.list->tag, .row = number + 1})};
  };
  const bool wants_all = ++row_searches_ > most_searches;
  for (const Survey::Found& source : survey_.found()) {
    if (!source.list || !source.list->rows) continue;
    const Bulk<const pc::List*>& rows = rows_.at(source.list->rows.get());
    for (std::size_t number = 0; number < rows.size(); ++number) {
      if (wants_all || rows[number] == &list) outside_.try_emplace(rows[number], stand_in(source, number));
    }
  }
  return outside_.at(&list);
}

bool Exchange::has_its_rows(const pc::List& list, const Rows& rows) const {
  const Bulk<const pc::List*>& given = rows_.at(&rows);
  const auto is_in_place = [&](std::int64_t at) {
    return (list.holds == pc::Holds::Lists ? list.at<pc::List*>(at) : pc::unbox_list(boxed_item(list, at))) ==
           given[at];
  };
  return std::ssize(given) == list.length &&
         threads::holds_for_all(list.length, threads::usual_grain, is_in_place);
}

void Exchange::find_stores_in_array(const pc::List& row, const Rows& rows, std::size_t number,
                                    RowStores& stores) {
  if (row.class_name != 0)
    not_supported(kernel_.span, "blessing a row of the caller's array", "bless a copy");
  const std::size_t first = rows.first_cell(number);
  const std::size_t length = rows.ends[number] - first;
  const std::byte* const same = ConstantRows::cells_for(row.holds, rows.cells);
  for (std::size_t at = 0; std::cmp_less(at, row.length); ++at) {
    if (same && at < length &&
        std::memcmp(row.items + at * cell_size, same + (first + at) * cell_size, cell_size) == 0)
      continue;
    const pc::Boxed item = boxed_item(row, static_cast<pc::i64>(at));
    const bool is_hole = item.tag == pc::Tag::Undef && has_holes(row) && std::cmp_less(at + 1, row.length);
    if (at < length ? !same && is_same(item, item_of(rows.cells, first + at)) : is_hole) continue;
    stores.places.push_back({number, at});
    append(stores.values, taken_out(item, 2));
  }
}

RowStores Exchange::find_stores(const Rows& rows) {
  RowStores stores;
  std::vector<std::size_t> columns;  // For each constant key.
  for (std::size_t place = 0; rows.are_records && place < pool_.constant_key_count(); ++place) {
    stores.keys.push_back(pool_.spelling_of(pool_.keys().key_at(static_cast<pc::i64>(place))));
    columns.push_back(std::ranges::find(rows.keys, stores.keys.back()) - rows.keys.begin());
  }
  const Bulk<const pc::List*>& given = rows_.at(&rows);
  for (std::size_t number = 0; number < rows.count; ++number) {
    if (number % rows_between_polls == 0) Deadline::poll();
    const pc::List& row = *given[number];
    if (!rows.are_records) find_stores_in_array(row, rows, number, stores);
    for (std::size_t place = 0; place < std::min<std::size_t>(columns.size(), row.length); ++place) {
      const pc::Boxed item = boxed_item(row, static_cast<pc::i64>(place));
      if (item.tag == pc::Tag::Missing || (std::cmp_equal(place, pool_.class_place().value_or(pc::no_key)) &&
                                           pool_.text(item.bits) == rows.class_name))
        continue;
      const auto& cells = std::get<std::vector<Argument>>(rows.cells.items);
      if (columns[place] < rows.keys.size() && is_same(item, cells[rows.first_cell(number) + columns[place]]))
        continue;
      stores.places.push_back({number, place});
      append(stores.values, taken_out(item, 2));
    }
  }
  return stores;
}

std::vector<std::pair<Rows*, RowStores>> Exchange::find_all_stores() {
  std::vector<std::pair<Rows*, RowStores>> stores;
  for (const Survey::Found& source : survey_.found()) {
    Rows* const rows = source.list ? source.list->rows.get() : nullptr;
    if (rows && kernel_.lists[source.row_shape].written) stores.emplace_back(rows, find_stores(*rows));
  }
  return stores;
}

}  // namespace percuda::runtime
