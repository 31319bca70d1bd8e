#include "runtime/offload/image.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/heap/items.hpp"
#include "runtime/threads/threads.hpp"

namespace percuda::offload {
namespace {

using parallel::ListImage;

pc::Boxed box_at(const pc::List& list, std::int64_t at) {
  return at < list.length ? list.at<pc::Boxed>(at) : pc::box_missing();
}

void put_numbers(const pc::List& list, std::int64_t begin, std::int64_t end, double* items) {
  if (list.holds == pc::Holds::Fractions)
    std::copy(&list.at<double>(begin), &list.at<double>(end), items + begin);
  for (std::int64_t at = begin; list.holds == pc::Holds::Boxed && at < end; ++at) {
    if (const pc::Boxed item = box_at(list, at); item.tag <= pc::Tag::Fraction)
      items[at] = pc::unbox_fraction(item);
  }
}

}  // namespace

bool may_be_kept(const pc::List& list) {
  if (list.origin == pc::Origin::Constant) return true;
  const pc::List* const row =
      list.holds == pc::Holds::Lists && list.length > 0 ? list.at<pc::List*>(list.length / 2) : nullptr;
  return row && row->origin == pc::Origin::Constant;
}

std::int64_t words_of_table(const runtime::KeyTable& keys) {
  return 1 + static_cast<std::int64_t>(keys.entries().size_bytes() / sizeof(std::int64_t));
}

void put_table(const runtime::KeyTable& keys, std::int64_t* words) {
  words[0] = std::ssize(keys.entries()) - 1;
  std::memcpy(words + 1, keys.entries().data(), keys.entries().size_bytes());
}

Image::Image(const ListImage& plan, runtime::Heap& heap, std::span<pc::List* const> roots,
             std::span<const pc::List* const> watched)
    : plan_(plan),
      roots_(roots.begin(), roots.end()),
      heap_(heap),
      slots_(ListImage::first_root + std::ssize(roots)) {
  for (const pc::List* const list : watched) headers_[list] = 0;
  for (const pc::List* const list : roots) headers_[list] = 0;
  for (const pc::List* const list : roots) {
    const runtime::ConstantRows* const rows =
        list && !block_in(*list) ? heap.constant_rows_in(*list) : nullptr;
    if (rows) blocks_.push_back({list, rows, take(rows->count() + rows->first_cell(rows->count()))});
  }
  for (const pc::List* const list : roots) rows_.push_back(place(list));
  // NOLINTNEXTLINE(modernize-loop-convert): `place` adds to them.
  for (std::size_t next = 0; next < placed_.size(); ++next) {
    const pc::List& list = *placed_[next].list;
    placed_[next].first_row = static_cast<std::uint32_t>(rows_.size());
    if (!runtime::may_hold_lists(list) || block_in(list)) continue;
    for (std::int64_t at = placed_[next].begin, end = placed_[next].end; at < end; ++at) {
      const pc::List* const row = runtime::referent_at(list, at);
      if (row && follows(list, at)) rows_.push_back(place(row));
    }
  }
}

const Image::Block* Image::block_in(const pc::List& list) const {
  const auto found = std::ranges::find(blocks_, &list, &Block::holder);
  return found == blocks_.end() ? nullptr : &*found;
}

std::int64_t Image::length_of(const pc::List& list) const {
  return std::max<std::int64_t>(list.length, list.is_hash ? plan_.least_places : 0);
}

bool Image::follows(const pc::List& list, std::int64_t place) const {
  return !list.is_hash || plan_.follows_all_fields || plan_.followed_fields.contains(place);
}

std::uint32_t Image::take(std::int64_t slots) {
  return static_cast<std::uint32_t>(std::exchange(slots_, slots_ + slots));
}

// Most lists have only the reference that has just been followed, and so need no entry.
std::uint32_t Image::place(const pc::List* list) {
  if (!list) return 0;
  for (const Block& block : blocks_) {
    if (const std::optional<std::int64_t> row = block.rows->number_of(*list)) return block.header_of(*row);
  }
  const auto known = runtime::is_shared(*list) ? headers_.try_emplace(list).first : headers_.find(list);
  if (known != headers_.end() && known->second != 0) {
    reaches_any_twice_ = true;
    return known->second;
  }
  if (list->is_hash && plan_.has_keys) {
    if (!tables_.contains(list->keys)) {
      runtime::KeyTable keys = heap_.all_keys_of(*list);
      const std::uint32_t slot = take(words_of_table(keys));
      tables_.emplace(list->keys, Table{std::move(keys), slot});
    }
    take(ListImage::table_before_header);
  }
  const std::uint32_t header = take(1 + length_of(*list));
  for (std::int64_t begin = 0; begin == 0 || begin < list->length; begin += threads::usual_grain) {
    const std::int64_t end = std::min<std::int64_t>(begin + threads::usual_grain, list->length);
    placed_.push_back({list, header, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
  }
  is_constant_ &=
      list->origin == pc::Origin::Constant || (may_be_kept(*list) && std::ranges::count(roots_, list) > 0);
  if (known != headers_.end()) known->second = header;
  return header;
}

void Image::put_words(const Placed& placed, std::int64_t* words) const {
  const pc::List& list = *placed.list;
  std::int64_t* const header = words + placed.header;
  if (placed.begin == 0) *header = length_of(list);
  if (placed.begin == 0 && list.is_hash && plan_.has_keys) {
    header[-ListImage::count_before_header] = list.heap->count_keys(list);
    header[-ListImage::table_before_header] = tables_.at(list.keys).slot;
  }
  if (list.holds == pc::Holds::Integers)
    std::copy(&list.at<pc::i64>(placed.begin), &list.at<pc::i64>(placed.end), header + 1 + placed.begin);
  if (!runtime::may_hold_lists(list)) return;
  if (const Block* const block = block_in(list)) {
    for (std::int64_t at = placed.begin; at < placed.end; ++at) header[1 + at] = block->header_of(at);
    return;
  }
  std::size_t next_row = placed.first_row;
  for (std::int64_t at = placed.begin; at < placed.end; ++at) {
    const bool is_boxed = list.holds == pc::Holds::Boxed;
    if (runtime::referent_at(list, at)) {
      header[1 + at] = (is_boxed ? ListImage::bias : 0) + (follows(list, at) ? rows_[next_row++] : 0);
    } else if (is_boxed) {
      header[1 + at] = pc::unbox_signed(box_at(list, at));
    }
  }
}

template <class Element, class Put>
runtime::ArrayPtr Image::filled(Storage storage, const Put& put) const {
  auto array = std::make_shared<runtime::Array>(storage, runtime::Shape{slots_});
  auto* const elements = reinterpret_cast<Element*>(array->on_host(runtime::Access::Write).data());
  const auto grain_of = [&](std::int64_t lists) { return lists * threads::usual_grain / slots_ + 1; };
  threads::for_each_index(std::ssize(placed_), grain_of(std::ssize(placed_)),
                          [&](std::int64_t at) { put(placed_[at], elements); });
  for (const Block& block : blocks_) {
    threads::for_each_index(block.rows->count(), grain_of(block.rows->count()), [&](std::int64_t at) {
      const pc::List& row = (*block.rows)[at];
      put({&row, block.header_of(at), 0, static_cast<std::uint32_t>(row.length)}, elements);
    });
  }
  return array;
}

runtime::ArrayPtr Image::plane(ListImage::Plane which) const {
  const Storage storage = ListImage::storage_of(which);
  if (which == ListImage::Plane::Numbers)
    return filled<double>(storage, [](const Placed& placed, double* numbers) {
      put_numbers(*placed.list, placed.begin, placed.end, numbers + placed.header + 1);
    });

  if (which == ListImage::Plane::Words) {
    runtime::ArrayPtr array = filled<std::int64_t>(
        storage, [&](const Placed& placed, std::int64_t* words) { put_words(placed, words); });
    auto* const words = reinterpret_cast<std::int64_t*>(array->on_host(runtime::Access::Write).data());
    for (std::size_t at = 0; at < roots_.size(); ++at)
      words[ListImage::first_root + at] = roots_[at] ? ListImage::bias + rows_[at] : 0;
    for (const auto& [keys, table] : tables_) put_table(table.keys, words + table.slot);
    return array;
  }

  const auto tag_of = [](pc::Boxed item) { return static_cast<std::int8_t>(item.tag); };
  runtime::ArrayPtr array = filled<std::int8_t>(storage, [&](const Placed& placed, std::int8_t* tags) {
    const pc::List& list = *placed.list;
    if (placed.begin == 0)
      tags[placed.header] = static_cast<std::int8_t>(list.is_hash ? pc::Tag::Hash : pc::Tag::List);
    const std::int64_t end = placed.end == list.length ? length_of(list) : placed.end;
    for (std::int64_t at = placed.begin; list.holds == pc::Holds::Boxed && at < end; ++at)
      tags[placed.header + 1 + at] = tag_of(box_at(list, at));
  });
  auto* const tags = reinterpret_cast<std::int8_t*>(array->on_host(runtime::Access::Write).data());
  tags[0] = tag_of(pc::box_undef());
  for (std::size_t at = 0; at < roots_.size(); ++at)
    tags[ListImage::first_root + at] = tag_of(pc::box_list(roots_[at]));
  return array;
}

}  // namespace percuda::offload
