#include "src/percudac/difference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/data/json.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/percudac/data.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

std::optional<Scalar> as_number(const Argument& value) {
  if (const auto* scalar = std::get_if<Scalar>(&value)) return *scalar;
  const auto* text = std::get_if<runtime::Text>(&value);
  if (const Scalar number = text ? parse_number(text->bytes) : std::nullopt) return number;
  return std::nullopt;
}

// For two values of which at most one is an array, and at most one a hash.
Gap gap_between_values(const Argument& found, const Argument& reference, Storage unit) {
  const auto* text = std::get_if<runtime::Text>(&found);
  const auto* reference_text = std::get_if<runtime::Text>(&reference);
  if (text && reference_text) return *text == *reference_text ? Gap{} : Gap::unbounded();
  const std::optional<Scalar> number = as_number(found);
  const std::optional<Scalar> reference_number = as_number(reference);
  return number && reference_number ? Gap::between(*number, *reference_number, unit) : Gap::unbounded();
}

std::string cell_text(const Argument& cell) {
  return match(
      cell, [](const Scalar& scalar) { return scalar ? number_text(*scalar) : "undef"; },
      [](const runtime::Text& text) { return excerpt(text.bytes); },
      [](const runtime::HashPtr&) -> std::string { return "a hash"; },
      [](const auto&) -> std::string { return "an array"; });
}

// Null for what is no array.
runtime::ListPtr as_list(const Argument& value) {
  return match(
      value, [](const runtime::ListPtr& list) { return list; },
      [](const runtime::ArrayPtr& array) { return runtime::to_list({array}); },
      [](const runtime::UntypedArrayPtr& array) { return runtime::to_list(*array); },
      [](const auto&) { return runtime::ListPtr{}; });
}

}  // namespace

std::optional<Argument> as_rectangle(const Argument& value) {
  if (values_of(value)) return value;
  const auto* list = std::get_if<runtime::ListPtr>(&value);
  const runtime::UntypedArrayPtr rectangle = list ? runtime::to_rectangle(**list) : nullptr;
  return rectangle ? std::optional<Argument>(rectangle) : std::nullopt;
}

Storage Difference::unit_of(const Argument& array) const {
  const auto* typed = std::get_if<runtime::ArrayPtr>(&array);
  return typed && (*typed)->storage() != Storage::F64 ? (*typed)->storage() : fractions_;
}

void Difference::note(const Gap& gap, FunctionRef<Mismatch()> describe) {
  ++cells_;
  largest_ = {std::max(largest_.absolute, gap.absolute), std::max(largest_.relative, gap.relative),
              std::max(largest_.ulps, gap.ulps), std::max(largest_.magnitude, gap.magnitude)};
  if (gap.absolute == 0) return;
  largest_mixed_ = std::max(largest_mixed_, gap.mixed());
  const std::pair rank(tolerance_.share_of(gap), gap.absolute);
  const bool is_first_beyond = rank.first > 1 && beyond_++ == 0;
  if (differing_++ == 0 || is_first_beyond) first_ = describe();
  if (rank <= worst_rank_) return;
  worst_rank_ = rank;
  worst_ = describe();
}

void Difference::add_fault(const std::string& place, const std::string& fault) {
  note(Gap::unbounded(), [&] { return Mismatch{place, place + " " + fault}; });
}

void Difference::add_scalars(FunctionRef<std::string()> place, const Argument& found,
                             const Argument& reference, Storage unit) {
  note(gap_between_values(found, reference, unit), [&] {
    return Mismatch{place(),
                    fmt::format("{} is {}, not {}", place(), cell_text(found), cell_text(reference))};
  });
}

void Difference::add(const std::string& name, const Argument& found, const Argument& reference) {
  // Perl's arrays know no extent after one of 0.
  if (values_of(found) && values_of(found)->size() > 0) {
    if (const std::optional<Argument> rectangle = as_rectangle(reference))
      return add_arrays(name, found, ArrayView(*rectangle));
  }
  const runtime::ListPtr list = as_list(found);
  const runtime::ListPtr reference_list = as_list(reference);
  if (list && reference_list) return add_lists(name, *list, *reference_list);
  const auto* hash = std::get_if<runtime::HashPtr>(&found);
  const auto* reference_hash = std::get_if<runtime::HashPtr>(&reference);
  if (hash && reference_hash) return add_hashes(name, **hash, **reference_hash);
  add_scalars([&] { return name; }, found, reference, fractions_);
}

void Difference::add_arrays(const std::string& name, const Argument& found, const ArrayView& reference) {
  const ArrayView cells(found);
  if (cells.shape() != reference.shape()) {
    return add_fault(
        name, fmt::format("has shape {}, not {}", shape_text(cells.shape()), shape_text(reference.shape())));
  }
  const Storage unit = unit_of(found);
  for (std::size_t index = 0; index < cells.size(); ++index) {
    add_scalars([&] { return name + subscripts_text(cells.shape(), index); }, cells[index], reference[index],
                unit);
  }
}

void Difference::add_lists(const std::string& name, const runtime::List& found,
                           const runtime::List& reference) {
  const std::size_t length = runtime::length_of(found);
  if (length != runtime::length_of(reference)) {
    return add_fault(
        name, fmt::format("has {}, not {}", counted(length, "element"), runtime::length_of(reference)));
  }
  for (std::size_t index = 0; index < length; ++index) {
    const auto place = [&] { return fmt::format("{}[{}]", name, index); };
    const Argument item = runtime::item_of(found, index);
    if (is_reference(item)) {
      add(place(), item, runtime::item_of(reference, index));
    } else {
      add_scalars(place, item, runtime::item_of(reference, index), fractions_);
    }
  }
}

void Difference::add_hashes(const std::string& name, const runtime::Hash& found,
                            const runtime::Hash& reference) {
  auto unmatched = by_key(found);
  for (const auto& [key, value] : by_key(reference)) {
    const std::string place = fmt::format("{}{{{}}}", name, key);
    if (const auto entry = unmatched.extract(key)) {
      add(place, *entry.mapped(), *value);
    } else {
      add_fault(place, "is missing");
    }
  }
  for (const auto& entry : unmatched)
    add_fault(fmt::format("{}{{{}}}", name, entry.first), "should not exist");
}

}  // namespace percuda::cli
