#include "runtime/loops/lending.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "runtime/heap/items.hpp"
#include "src/loops/values.hpp"

namespace percuda::loops {
namespace {

using pc::Holds;
using pc::Tag;
using runtime::Access;
using runtime::boxed_item;

constexpr std::size_t deepest = 6;

std::span<const pc::u64> words_of(const pc::List& list) {
  return {reinterpret_cast<const pc::u64*>(list.items), static_cast<std::size_t>(list.length)};
}

pc::u64 hole_in(Holds holds) {
  return holds == Holds::Integers ? static_cast<pc::u64>(pc::integer_hole) : pc::fraction_hole_bits;
}

class Inspector {
 public:
  explicit Inspector(std::size_t rank) { found_.shape.assign(rank, -1); }

  std::optional<Inventory> of(pc::List& list) && {
    if (!visit(list, 0) || (found_.holds_text && has_numbers_) || (has_fractions_ && has_large_))
      return std::nullopt;
    for (std::int64_t& extent : found_.shape) extent = std::max<std::int64_t>(extent, 0);
    if (has_fractions_ || found_.holds_text) found_.storage = has_fractions_ ? Storage::F64 : Storage::U64;
    return std::move(found_);
  }

 private:
  bool visit(pc::List& list, std::size_t depth) {
    if (list.is_hash) return false;
    found_.lists.push_back(&list);
    std::int64_t& extent = found_.shape[depth];
    found_.is_ragged |= extent >= 0 && extent != list.length;
    extent = std::max<std::int64_t>(extent, list.length);
    if (depth + 1 == found_.shape.size()) return visit_innermost(list);
    for (std::int64_t at = 0; at < list.length; ++at) {
      const pc::Boxed item = boxed_item(list, at);
      found_.is_ragged |= item.tag >= Tag::Undef;
      if (item.tag < Tag::Undef && (item.tag != Tag::List || !visit(*pc::unbox_list(item), depth + 1)))
        return false;
    }
    return true;
  }

  bool visit_innermost(const pc::List& list) {
    if (found_.innermost.value_or(list.holds) != list.holds || list.holds == Holds::Lists) return false;
    found_.innermost = list.holds;
    if (list.holds != Holds::Boxed) {
      has_fractions_ = list.holds == Holds::Fractions;
      found_.has_undef |= std::ranges::count(words_of(list), hole_in(list.holds)) > 0;
      return true;
    }
    for (std::int64_t at = 0; at < list.length; ++at) {
      const pc::Boxed item = list.at<pc::Boxed>(at);
      if (item.tag > Tag::Text && item.tag < Tag::Undef) return false;
      found_.has_undef |= item.tag >= Tag::Undef;
      found_.holds_text |= item.tag == Tag::Text;
      has_numbers_ |= item.tag < Tag::Text;
      has_fractions_ |= item.tag == Tag::Fraction;
      if (item.tag >= Tag::Fraction) continue;
      has_large_ |= !is_exact_as_double(pc::unbox_integer(item));
      if (pc::unbox_integer(item) > INT64_MAX) found_.storage = Storage::I128;
    }
    return true;
  }

  Inventory found_;
  bool has_numbers_ = false;
  bool has_fractions_ = false;
  bool has_large_ = false;
};

// A dense array on the host, by rows.
class Rows {
 public:
  Rows(const Dense& array, Access access)
      : storage_(array.values->storage()),
        shape_(array.values->shape()),
        values_(array.values->on_host(access).data()),
        flags_(array.defined ? array.defined->on_host(access).data() : nullptr) {}

  void gather(const pc::List& list, std::size_t depth, std::int64_t row) const {
    const std::int64_t start = row * shape_[depth];
    if (depth + 1 == shape_.size() && !flags_ && are_alike(list.holds, storage_)) {
      std::ranges::copy(std::as_bytes(words_of(list)), values_ + start * sizeof(pc::u64));
      return;
    }
    for (std::int64_t at = 0; at < list.length; ++at) {
      const pc::Boxed item = boxed_item(list, at);
      if (item.tag >= Tag::Undef) continue;
      if (item.tag == Tag::List) {
        gather(*pc::unbox_list(item), depth + 1, start + at);
        continue;
      }
      // The storage was chosen to hold them all.
      static_cast<void>(
          store_element(storage_, values_, start + at, number_in(item).value_or(Number::integer(item.bits))));
      if (flags_) flags_[start + at] = std::byte{1};
    }
  }

  bool scatter(pc::List& list, std::size_t depth, std::int64_t row, Holds rows) const {
    const std::int64_t start = row * shape_[depth];
    if (depth + 1 == shape_.size()) {
      const std::int64_t length = std::max<std::int64_t>(list.length, defined_length(row));
      return (length == list.length || pc::resize(&list, length)) && write(list, 0, start, length);
    }
    for (std::int64_t at = 0; at < shape_[depth]; ++at) {
      pc::List* inner = at < list.length ? pc::unbox_list(boxed_item(list, at)) : nullptr;
      if (!inner && defined_length(start + at) == 0) continue;
      if (!inner) inner = new_row(list, at, rows, 0);
      if (!inner || !scatter(*inner, depth + 1, start + at, rows)) return false;
    }
    return true;
  }

  bool put(pc::List& list, std::int64_t place, Holds rows) const {
    if (shape_[0] == 0) return true;
    if (place + shape_[0] > list.length && !pc::resize(&list, place + shape_[0])) return false;
    if (shape_.size() == 1) return write(list, place, 0, shape_[0]);
    for (std::int64_t at = 0; at < shape_[0]; ++at) {
      pc::List* row = new_row(list, place + at, rows, shape_[1]);
      if (!row || !write(*row, 0, at * shape_[1], shape_[1])) return false;
    }
    return true;
  }

  Scalar operator[](std::size_t at) const {
    return flags_ && flags_[at] == std::byte{0} ? Scalar{} : load_element(storage_, values_, at);
  }

 private:
  std::int64_t defined_length(std::int64_t row) const {
    std::int64_t length = shape_.back();
    while (flags_ && length > 0 && flags_[row * shape_.back() + length - 1] == std::byte{0}) --length;
    return length;
  }

  static pc::List* new_row(pc::List& list, std::int64_t at, Holds holds, std::int64_t length) {
    if (at >= list.length && !pc::resize(&list, at + 1)) return nullptr;
    pc::List* row = list.heap->make(*list.heap, holds, false, length);
    if (row && list.holds == Holds::Lists) pc::set(&list, at, row);
    if (row && list.holds == Holds::Boxed) pc::set(&list, at, pc::box_list(row));
    return row;
  }

  bool write(pc::List& list, std::int64_t place, std::int64_t start, std::int64_t count) const {
    if (are_alike(list.holds, storage_)) {
      std::byte* const items = reinterpret_cast<std::byte*>(list.items) + place * sizeof(pc::u64);
      std::copy_n(values_ + start * sizeof(pc::u64), count * sizeof(pc::u64), items);
      const pc::u64 hole = hole_in(list.holds);
      for (std::int64_t at = 0; flags_ && at < count; ++at) {
        if (flags_[start + at] == std::byte{0}) std::memcpy(items + at * sizeof hole, &hole, sizeof hole);
      }
      return true;
    }
    for (std::int64_t at = 0; at < count; ++at) {
      const Scalar number = (*this)[start + at];
      if (list.holds == Holds::Boxed) {
        pc::set(&list, place + at, boxed_for_host(number));
      } else if (list.holds == Holds::Fractions) {
        pc::set(&list, place + at, number ? number->as_double() : pc::fraction_hole());
      } else {
        pc::set(&list, place + at, number ? pc::unbox_signed(boxed_for_host(number)) : pc::integer_hole);
      }
    }
    return true;
  }

  Storage storage_;
  const runtime::Shape& shape_;
  std::byte* values_;
  std::byte* flags_;
};

}  // namespace

bool are_alike(Holds holds, Storage storage) {
  return (holds == Holds::Integers && storage == Storage::I64) ||
         (holds == Holds::Fractions && storage == Storage::F64);
}

Scalar number_in(pc::Boxed boxed) { return boxed.tag > Tag::Fraction ? Scalar{} : runtime::unboxed(boxed); }

pc::Boxed boxed_for_host(const Scalar& number) {
  const std::optional<std::int64_t> whole = as_whole(number);
  return whole ? pc::box_integer(*whole) : runtime::boxed(number);
}

runtime::Shape apparent_shape(const pc::List& list) {
  runtime::Shape shape;
  for (const pc::List* part = &list; part && shape.size() < deepest;) {
    shape.push_back(part->length);
    part = part->length > 0 ? pc::unbox_list(boxed_item(*part, 0)) : nullptr;
  }
  return shape;
}

std::optional<Inventory> take_inventory(pc::List& list, std::size_t rank) { return Inspector(rank).of(list); }

Dense gather(pc::List& list, const Inventory& found, const runtime::Shape& shape, bool will_change) {
  Dense array{.holds_text = found.holds_text};
  const bool is_full = !found.has_undef && !found.is_ragged && shape == found.shape;
  if (is_full && !will_change && shape.size() == 1 && are_alike(list.holds, found.storage)) {
    const runtime::HostLoan loan{reinterpret_cast<std::byte*>(list.items), false};
    array.values = std::make_shared<runtime::Array>(found.storage, shape, loan);
    return array;
  }
  array.values = std::make_shared<runtime::Array>(found.storage, shape);
  if (!is_full) array.defined = std::make_shared<runtime::Array>(Storage::U8, shape);
  array.is_blank = list.length == 0;
  if (!array.is_blank) Rows(array, Access::Write).gather(list, 0, 0);
  return array;
}

bool fits(const Dense& array, Holds holds) {
  const Storage storage = array.values->storage();
  if (holds == Holds::Boxed || (holds == Holds::Fractions && storage == Storage::F64)) return true;
  if (are_alike(holds, storage)) {
    const std::span<const std::byte> bytes = array.values->on_host(Access::Read);
    return std::ranges::count(
               std::span(reinterpret_cast<const std::int64_t*>(bytes.data()), array.values->size()),
               INT64_MIN) == 0;
  }
  const Rows elements(array, Access::Read);
  for (std::size_t at = 0; at < array.values->size(); ++at) {
    const pc::Boxed item = boxed_for_host(elements[at]);
    if (item.tag == Tag::Undef && holds != Holds::Lists) continue;
    const Int128 value = pc::unbox_integer(item);
    const bool is_held =
        holds == Holds::Fractions ? is_exact_as_double(value) : value > INT64_MIN && value <= INT64_MAX;
    if (holds == Holds::Lists || item.tag == Tag::Fraction || !is_held) return false;
  }
  return true;
}

bool scatter(const Dense& array, pc::List& list, Holds rows) {
  return Rows(array, Access::Read).scatter(list, 0, 0, rows);
}

bool put(const Dense& array, pc::List& list, std::int64_t place, Holds rows) {
  return Rows(array, Access::Read).put(list, place, rows);
}

}  // namespace percuda::loops
