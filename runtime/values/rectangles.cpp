#include "runtime/values/rectangles.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "runtime/values/lists.hpp"
#include "src/support/deadline.hpp"

namespace percuda::runtime {
namespace {

using Extents = std::span<const std::int64_t>;

// Reads a rectangle's elements in order, from number `next` on.
class Unfolder {
 public:
  Unfolder(const UntypedArray& rectangle, std::size_t next)
      : storage_(rectangle.values->storage()),
        elements_(rectangle.values->on_host(Access::Read).data()),
        defined_(rectangle.defined ? rectangle.defined->on_host(Access::Read).data() : nullptr),
        next_(next) {}

  Argument take(Extents shape) {
    if (shape.empty()) return take_scalar();
    Deadline::poll();
    MemoryBudget::spend(sizeof(Argument) + sizeof(List) + shape.front() * sizeof(double));
    auto list = std::make_shared<List>();
    if (shape.size() == 1 && !defined_ && storage_ == Storage::I64) {
      list->items = take_row<std::int64_t>(shape.front());
    } else if (shape.size() == 1 && !defined_ && storage_ == Storage::F64) {
      list->items = take_row<double>(shape.front());
    } else {
      for (std::int64_t index = 0; index < shape.front(); ++index) append(*list, take(shape.subspan(1)));
    }
    return list;
  }

 private:
  Scalar take_scalar() {
    const std::size_t index = next_++;
    if (defined_ && defined_[index] == std::byte{0}) return std::nullopt;
    return load_element(storage_, elements_, index);
  }

  template <class Element>
  Bulk<Element> take_row(std::int64_t length) {
    const Element* first = reinterpret_cast<const Element*>(elements_) + next_;
    next_ += length;
    return {first, first + length};
  }

  Storage storage_;
  const std::byte* elements_;
  const std::byte* defined_;
  std::size_t next_;
};

const List* row_at(const List& list, std::size_t index) {
  const auto* items = std::get_if<std::vector<Argument>>(&list.items);
  const auto* row = items && index < items->size() ? std::get_if<ListPtr>(&(*items)[index]) : nullptr;
  return row ? row->get() : nullptr;
}

Shape shape_by_first_rows(const List& list) {
  Shape shape;
  for (const List* row = &list; row; row = row_at(*row, 0)) {
    shape.push_back(static_cast<std::int64_t>(length_of(*row)));
  }
  return shape;
}

// Calls `visit` with each element in order. False if `visit` is, or if the list is no rectangle of numbers.
template <class Visit>
bool all_elements(const List& list, Extents shape, const Visit& visit) {
  if (std::cmp_not_equal(length_of(list), shape.front())) return false;
  for (std::size_t index = 0; index < length_of(list); ++index) {
    if (shape.size() > 1) {
      const List* row = row_at(list, index);
      if (!row || !all_elements(*row, shape.subspan(1), visit)) return false;
      continue;
    }
    Argument item = item_of(list, index);
    if (const auto* text = std::get_if<Text>(&item)) {
      if (const Scalar number = text->number()) item = number;
    }
    const auto* scalar = std::get_if<Scalar>(&item);
    if (!scalar || !visit(*scalar)) return false;
  }
  return true;
}

struct Census {
  bool has_undef = false;
  bool has_fraction = false;
  bool has_unsigned = false;

  Storage storage() const {
    if (has_fraction) return Storage::F64;
    return has_unsigned ? Storage::I128 : Storage::I64;
  }

  void count(const Scalar& element) {
    has_undef |= !element;
    has_fraction |= element && !element->is_integer();
    has_unsigned |= element && element->is_integer() && element->as_integer() > INT64_MAX;
  }
};

void take_over(List& list, List& fresh) {
  if (!row_at(list, 0)) {
    list.changed |= list.items != fresh.items;
    list.items = std::move(fresh.items);
    return;
  }
  auto& rows = std::get<std::vector<Argument>>(list.items);
  auto& fresh_rows = std::get<std::vector<Argument>>(fresh.items);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    take_over(*std::get<ListPtr>(rows[index]), *std::get<ListPtr>(fresh_rows[index]));
  }
}

}  // namespace

ListPtr to_list(const UntypedArray& rectangle) {
  return std::get<ListPtr>(Unfolder(rectangle, 0).take(rectangle.values->shape()));
}

Argument item_of(const UntypedArray& rectangle, std::size_t index) {
  const Extents shape = rectangle.values->shape();
  return Unfolder(rectangle, index * (rectangle.values->size() / shape.front())).take(shape.subspan(1));
}

UntypedArrayPtr to_rectangle(const List& list) {
  const Shape shape = shape_by_first_rows(list);
  Census census;
  const auto count = [&](const Scalar& element) {
    census.count(element);
    return true;
  };
  if (!all_elements(list, shape, count)) return nullptr;

  const Storage storage = census.storage();
  auto rectangle = std::make_shared<UntypedArray>();
  rectangle->values = std::make_shared<Array>(storage, shape);
  if (census.has_undef) rectangle->defined = std::make_shared<Array>(Storage::U8, shape);
  std::byte* const elements = rectangle->values->on_host(Access::Overwrite).data();
  std::byte* const defined =
      census.has_undef ? rectangle->defined->on_host(Access::Overwrite).data() : nullptr;
  std::size_t next = 0;
  const auto store = [&](const Scalar& element) {
    const Number number = element.value_or(Number{});
    const bool is_rounded = storage == Storage::F64 && number.is_integer() &&
                            static_cast<Int128>(number.as_double()) != number.as_integer();
    if (defined) defined[next] = std::byte{element.has_value()};
    return !is_rounded && store_element(storage, elements, next++, number);
  };
  return all_elements(list, shape, store) ? rectangle : nullptr;
}

bool has_boxed_fractions(const UntypedArray& rectangle) {
  Array& values = *rectangle.values;
  if (values.storage() != Storage::I128) return false;
  const std::byte* const elements = values.on_host(Access::Read).data();
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (!load_element(Storage::I128, elements, at).is_integer()) return true;
  }
  return false;
}

void assign(List& list, const UntypedArray& rectangle) { take_over(list, *to_list(rectangle)); }

}  // namespace percuda::runtime
