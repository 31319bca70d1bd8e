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

void put_numbers(const pc::List& list, double* items) {
  if (list.holds == pc::Holds::Fractions) std::copy_n(&list.at<double>(0), list.length, items);
  for (std::int64_t at = 0; list.holds == pc::Holds::Boxed && at < list.length; ++at) {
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
  for (const pc::List* const list : roots) rows_.push_back(place(list));
  // NOLINTNEXTLINE(modernize-loop-convert): `place` adds to them.
  for (std::size_t next = 0; next < placed_.size(); ++next) {
    const pc::List& list = *placed_[next].list;
    placed_[next].first_row = static_cast<std::uint32_t>(rows_.size());
    for (std::int64_t at = 0; runtime::may_hold_lists(list) && at < list.length; ++at) {
      const pc::List* const row = runtime::referent_at(list, at);
      if (row && follows(list, at)) rows_.push_back(place(row));
    }
  }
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
  placed_.push_back({list, header});
  is_constant_ &=
      list->origin == pc::Origin::Constant || (may_be_kept(*list) && std::ranges::count(roots_, list) > 0);
  if (known != headers_.end()) known->second = header;
  return header;
}

void Image::put_words(const Placed& placed, std::int64_t* words) const {
  const pc::List& list = *placed.list;
  std::int64_t* const header = words + placed.header;
  *header = length_of(list);
  if (list.is_hash && plan_.has_keys) {
    header[-ListImage::count_before_header] = list.heap->count_keys(list);
    header[-ListImage::table_before_header] = tables_.at(list.keys).slot;
  }
  if (list.holds == pc::Holds::Integers) std::copy_n(&list.at<pc::i64>(0), list.length, header + 1);
  std::size_t next_row = placed.first_row;
  for (std::int64_t at = 0; runtime::may_hold_lists(list) && at < list.length; ++at) {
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
  constexpr std::int64_t slots_of_chunk = 1 << 16;
  auto array = std::make_shared<runtime::Array>(storage, runtime::Shape{slots_});
  auto* const elements = reinterpret_cast<Element*>(array->on_host(runtime::Access::Write).data());
  const auto put_some = [&](std::int64_t begin, std::int64_t end, int /*slot*/) {
    for (std::int64_t at = begin; at < end; ++at) put(placed_[at], elements);
  };
  const std::int64_t lists = std::ssize(placed_);
  slots_ <= slots_of_chunk ? put_some(0, lists, 0)
                           : threads::for_each_chunk(lists, lists * slots_of_chunk / slots_ + 1, put_some);
  return array;
}

runtime::ArrayPtr Image::plane(ListImage::Plane which) const {
  const Storage storage = ListImage::storage_of(which);
  if (which == ListImage::Plane::Numbers)
    return filled<double>(storage, [](const Placed& placed, double* numbers) {
      put_numbers(*placed.list, numbers + placed.header + 1);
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
    tags[placed.header] = static_cast<std::int8_t>(list.is_hash ? pc::Tag::Hash : pc::Tag::List);
    for (std::int64_t at = 0; list.holds == pc::Holds::Boxed && at < length_of(list); ++at)
      tags[placed.header + 1 + at] = tag_of(box_at(list, at));
  });
  auto* const tags = reinterpret_cast<std::int8_t*>(array->on_host(runtime::Access::Write).data());
  tags[0] = tag_of(pc::box_undef());
  for (std::size_t at = 0; at < roots_.size(); ++at)
    tags[ListImage::first_root + at] = tag_of(pc::box_list(roots_[at]));
  return array;
}

}  // namespace percuda::offload
