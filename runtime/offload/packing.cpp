#include "runtime/offload/packing.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "runtime/devices/device.hpp"
#include "runtime/heap/items.hpp"
#include "runtime/threads/threads.hpp"

namespace percuda::offload {
namespace {

using parallel::Holds;
using parallel::PackedList;
using runtime::Access;
using runtime::Array;
using runtime::Shape;
using Word = pc::u64;

// Long enough to repay a thread.
constexpr std::int64_t words_of_chunk = 1 << 15;

std::size_t words_of_item(Holds holds) { return holds == Holds::Boxed ? 2 : 1; }
bool is_of(const pc::List& list, Holds holds) { return static_cast<Holds>(list.holds) == holds; }

std::span<Word> words_of(const pc::List& list) {
  return {reinterpret_cast<Word*>(list.items), list.length * words_of_item(static_cast<Holds>(list.holds))};
}

std::span<Word> words_of(Array& array, Access access) {
  return {reinterpret_cast<Word*>(array.on_host(access).data()), array.size()};
}

// For a boxed item, it is its last word.
Word hole_in(Holds holds) {
  if (holds == Holds::Boxed) return static_cast<Word>(pc::Tag::Undef);
  return holds == Holds::Integers ? static_cast<Word>(pc::integer_hole) : pc::fraction_hole_bits;
}

void in_chunks(std::size_t words, FunctionRef<void(std::size_t begin, std::size_t count)> work) {
  if (words <= words_of_chunk) return work(0, words);
  threads::for_each_chunk(static_cast<std::int64_t>(words), words_of_chunk,
                          [&](std::int64_t begin, std::int64_t end, int) { work(begin, end - begin); });
}

void copy_words(std::span<const Word> source, Word* target) {
  in_chunks(source.size(), [&](std::size_t begin, std::size_t count) {
    std::ranges::copy(source.subspan(begin, count), target + begin);
  });
}

// Threads share short rows, and the parts of long ones.
template <class Row, class Visit>
void for_each_row(const std::vector<Row>& rows, std::size_t words, const Visit& visit) {
  const auto visit_some = [&](std::int64_t begin, std::int64_t end, int /*slot*/) {
    std::for_each(rows.begin() + begin, rows.begin() + end, visit);
  };
  const auto words_of_row = static_cast<std::int64_t>(words / std::max<std::size_t>(rows.size(), 1));
  if (words <= words_of_chunk || words_of_row >= words_of_chunk) return visit_some(0, std::ssize(rows), 0);
  threads::for_each_chunk(std::ssize(rows), words_of_chunk / (words_of_row + 1) + 1, visit_some);
}

void fill_with_holes(std::span<Word> words, Holds holds) {
  in_chunks(words.size(), [&](std::size_t begin, std::size_t count) {
    std::ranges::fill(words.subspan(begin, count), hole_in(holds));
    for (std::size_t at = begin; holds == Holds::Boxed && at < begin + count; at += 2) words[at] = 0;
  });
}

std::span<const Word> without_last_holes(std::span<const Word> words, Holds holds) {
  const auto is_hole = [&](Word last) {
    return holds == Holds::Boxed ? static_cast<pc::Tag>(last) >= pc::Tag::Undef : last == hole_in(holds);
  };
  while (!words.empty() && is_hole(words.back())) words = words.first(words.size() - words_of_item(holds));
  return words;
}

const pc::List* row_of(const pc::List& list, std::int64_t at) {
  return at < list.length ? list.at<pc::List*>(at) : nullptr;
}

pc::List* new_row(pc::List& list, std::int64_t at, Holds holds, std::int64_t length) {
  if (at >= list.length && !pc::reach(&list, at, pc::no_list())) return nullptr;
  pc::List* const row = pc::new_list(list.heap, static_cast<pc::i64>(holds), false, length);
  if (row) pc::set(&list, at, row);
  return row;
}

// Padding would give a hash more keys.
bool survey(const pc::List& list, const PackedList& how, std::size_t depth, Shape& shape,
            FunctionRef<void(const pc::List&)> visit) {
  const PackedList::Level& level = how.levels[depth];
  const bool is_last = depth + 1 == how.levels.size();
  const bool is_ragged = shape[depth] >= 0 && shape[depth] != list.length;
  if ((list.is_hash && level.is_padded) || (!is_of(list, level.holds) && (how.has_items || !is_last)) ||
      (is_ragged && !level.is_padded))
    return false;
  shape[depth] = std::max<std::int64_t>(shape[depth], list.length);
  for (std::int64_t at = 0; !is_last && at < list.length; ++at) {
    const pc::List* const row = row_of(list, at);
    if (row) visit(*row);
    if (row ? !survey(*row, how, depth + 1, shape, visit) : !level.is_padded) return false;
  }
  return true;
}

// One long row must not make all the others as long. A table that has only its first row and column so far is
// about to be filled, and so counts as dense.
bool is_mostly_padding(const Shape& shape, double items) {
  constexpr double most_padding = 8;
  double cells = 1;
  double edges = 0;
  for (const std::int64_t extent : shape) {
    const auto side = static_cast<double>(std::max<std::int64_t>(extent, 1));
    cells *= side;
    edges += side;
  }
  return items > most_padding * edges && cells > most_padding * items;
}

Shape with_axis_of_item(Shape shape, const PackedList& how) {
  for (std::int64_t& extent : shape) extent = std::max<std::int64_t>(extent, 0);
  if (how.levels.back().holds == Holds::Boxed) shape.push_back(2);
  return shape;
}

// Pairs the innermost lists with their words in a dense array.
struct Rows {
  struct Pair {
    std::span<Word> items;
    std::span<Word> dense;  // It may be longer.
  };

  const PackedList& how;
  const Shape& shape;
  std::vector<Pair> pairs;

  std::span<Word> row(std::span<Word> words, std::size_t depth, std::int64_t at) const {
    const std::size_t size = words.size() / shape[depth];
    return words.subspan(at * size, size);
  }

  void gather(const pc::List* list, std::size_t depth, std::span<Word> words) {
    if (list && depth + 1 < how.levels.size()) {
      for (std::int64_t at = 0; at < shape[depth]; ++at)
        gather(row_of(*list, at), depth + 1, row(words, depth, at));
      return;
    }
    pairs.push_back({list ? words_of(*list) : std::span<Word>{}, words});
  }

  // It gives each list its length.
  bool scatter(pc::List& list, std::size_t depth, std::span<Word> words) {
    const Holds holds = how.levels.back().holds;
    if (depth + 1 == how.levels.size()) {
      const std::size_t had = words_of(list).size();
      const std::size_t used = had + without_last_holes(words.subspan(had), holds).size();
      if (!pc::reserve(&list, static_cast<pc::i64>(used / words_of_item(holds)))) return false;
      list.length = static_cast<long>(used / words_of_item(holds));
      pairs.push_back({words_of(list), words});
      return true;
    }
    for (std::int64_t at = 0; at < shape[depth]; ++at) {
      pc::List* inner = at < list.length ? list.at<pc::List*>(at) : nullptr;
      if (!inner && without_last_holes(row(words, depth, at), holds).empty()) continue;
      if (!inner) inner = new_row(list, at, how.levels[depth + 1].holds, 0);
      if (!inner || !scatter(*inner, depth + 1, row(words, depth, at))) return false;
    }
    return true;
  }
};

}  // namespace

Shape apparent_shape(const pc::List& list, const PackedList& how) {
  Shape shape(how.levels.size());
  const pc::List* part = &list;
  for (std::size_t depth = 0; part && depth < shape.size(); ++depth) {
    shape[depth] = part->length;
    part = is_of(*part, Holds::Lists) ? row_of(*part, how.levels[depth].is_padded ? 0 : part->length / 2)
                                      : nullptr;
  }
  return with_axis_of_item(std::move(shape), how);
}

std::optional<Shape> shape_of(const pc::List& list, const PackedList& how,
                              FunctionRef<void(const pc::List&)> visit) {
  Shape shape(how.levels.size(), -1);
  auto items = static_cast<double>(list.length);
  const auto count_and_visit = [&](const pc::List& row) {
    items += static_cast<double>(row.length);
    visit(row);
  };
  if (!survey(list, how, 0, shape, count_and_visit)) return std::nullopt;
  return is_mostly_padding(shape, items) ? std::nullopt
                                         : std::optional(with_axis_of_item(std::move(shape), how));
}

runtime::ArrayPtr lend_rows(const runtime::ConstantRows& rows, const PackedList& how) {
  const std::optional<std::int64_t> width = rows.width();
  const Holds holds = how.levels.back().holds;
  if (!width || how.levels.size() != 2 || how.levels.back().is_padded || !is_of(rows[0], holds))
    return nullptr;
  return std::make_shared<Array>(holds == Holds::Fractions ? Storage::F64 : Storage::I64,
                                 Shape{rows.count(), *width},
                                 runtime::HostLoan{reinterpret_cast<std::byte*>(rows[0].items), false});
}

runtime::ArrayPtr pack(const pc::List& list, const PackedList& how, const Shape& shape, bool will_change) {
  if (!how.has_items) return std::make_shared<Array>(Storage::U8, shape);
  const Storage storage = how.levels.back().holds == Holds::Fractions ? Storage::F64 : Storage::I64;
  if (!will_change && how.levels.size() == 1 && shape[0] == list.length && list.length > 0)
    return std::make_shared<Array>(storage, shape,
                                   runtime::HostLoan{reinterpret_cast<std::byte*>(list.items), false});
  auto array = std::make_shared<Array>(storage, shape);
  Rows rows{how, shape};
  rows.gather(&list, 0, words_of(*array, Access::Overwrite));
  for_each_row(rows.pairs, array->size(), [&](const Rows::Pair& row) {
    copy_words(row.items, row.dense.data());
    fill_with_holes(row.dense.subspan(row.items.size()), how.levels.back().holds);
  });
  return array;
}

bool has_holes(Array& items, Holds holds) {
  const std::span<const Word> words = words_of(items, Access::Read);
  std::atomic<bool> found = false;
  in_chunks(words.size(), [&](std::size_t begin, std::size_t count) {
    if (!found && std::ranges::count(words.subspan(begin, count), hole_in(holds)) > 0) found = true;
  });
  return found;
}

runtime::ArrayPtr fill_holes(Array& items, Holds holds) {
  auto marks = std::make_shared<Array>(Storage::I32, items.shape());
  auto* const mark = reinterpret_cast<std::int32_t*>(marks->on_host(Access::Overwrite).data());
  const std::span<Word> words = words_of(items, Access::Write);
  for (std::size_t at = 0; at < words.size(); ++at) {
    mark[at] = words[at] == hole_in(holds) ? 0 : 1;
    if (mark[at] == 0) words[at] = 0;
  }
  return marks;
}

void restore_holes(Array& items, Array& marks, Holds holds) {
  const auto* const mark = reinterpret_cast<const std::int32_t*>(marks.on_host(Access::Read).data());
  const std::span<Word> words = words_of(items, Access::Write);
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (mark[at] == 0 && words[at] == 0) words[at] = hole_in(holds);
  }
}

bool unpack(Array& items, const PackedList& how, pc::List& list) {
  if (how.levels.size() == 1 && !how.levels[0].is_padded) {
    read_bytes(items, 0, std::as_writable_bytes(words_of(list)));
    return true;
  }
  Rows rows{how, items.shape()};
  const bool has_room = rows.scatter(list, 0, words_of(items, Access::Read));
  for_each_row(rows.pairs, items.size(), [](const Rows::Pair& row) {
    copy_words(row.dense.first(row.items.size()), row.items.data());
  });
  return has_room;
}

bool append_items(Array& items, pc::List& list) {
  if (!pc::reserve(&list, list.length + items.shape()[0])) return false;
  const std::size_t had = words_of(list).size();
  read_bytes(items, 0, std::as_writable_bytes(std::span(words_of(list).data() + had, items.size())));
  list.length += items.shape()[0];
  return true;
}

bool put_rows(Array& rows, Array& lengths, const parallel::ListOutput& how, pc::List& list) {
  constexpr long short_row = 32;
  const std::span<const Word> words = words_of(rows, Access::Read);
  const std::span<const Word> length_of = words_of(lengths, Access::Read);
  const std::int64_t first = how.appends ? list.length : 0;
  std::vector<std::pair<const Word*, pc::List*>> made;
  for (std::size_t at = 0; at < length_of.size(); ++at) {
    if (length_of[at] == 0) continue;
    // A long row is not filled with holes first.
    const auto length = static_cast<long>(length_of[at] - 1);
    pc::List* const row =
        new_row(list, first + static_cast<std::int64_t>(at), how.holds, length <= short_row ? length : 0);
    if (!row || !pc::reserve(row, length)) return false;
    row->length = length;
    made.emplace_back(words.data() + at * (words.size() / length_of.size()), row);
  }
  for_each_row(made, words.size(), [](const auto& row) {
    copy_words({row.first, words_of(*row.second).size()}, words_of(*row.second).data());
  });
  return true;
}

void read_bytes(Array& array, std::size_t offset, std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  devices::Device* const device = array.is_valid_on_host() ? nullptr : array.resident_device();
  if (device) return device->copy_to_host(bytes, array.on_device(*device, Access::Read) + offset);
  const std::byte* const source = array.on_host(Access::Read).data() + offset;
  in_chunks((bytes.size() + sizeof(Word) - 1) / sizeof(Word), [&](std::size_t begin, std::size_t count) {
    const std::size_t first = begin * sizeof(Word);
    std::memcpy(bytes.data() + first, source + first, std::min(count * sizeof(Word), bytes.size() - first));
  });
}

}  // namespace percuda::offload
