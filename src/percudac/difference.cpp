#include "src/percudac/difference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/data/json.hpp"
#include "runtime/values/lists.hpp"
#include "runtime/values/rectangles.hpp"
#include "src/percudac/data.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

// The number as an integer, if it is one. Above 2**53 a double cannot tell neighbours apart.
std::optional<Int128> whole_value(Number number) {
  if (number.is_integer()) return number.as_integer();
  const double value = number.as_double();
  if (std::fabs(value) > 0x1p64 || value != std::trunc(value)) return std::nullopt;
  return static_cast<Int128>(value);
}

double distance_between(const Scalar& found, const Scalar& reference) {
  if (!found || !reference) return found || reference ? unbounded : 0;
  const double left = found->as_double();
  const double right = reference->as_double();
  if (!std::isfinite(left) || !std::isfinite(right)) {
    return left == right || (std::isnan(left) && std::isnan(right)) ? 0 : unbounded;
  }
  const std::optional<Int128> whole_left = whole_value(*found);
  const std::optional<Int128> whole_right = whole_value(*reference);
  const double gap =
      whole_left && whole_right ? static_cast<double>(*whole_left - *whole_right) : left - right;
  return std::fabs(gap) / std::max(1.0, std::fabs(right));
}

std::optional<Scalar> as_number(const Argument& value) {
  if (const auto* scalar = std::get_if<Scalar>(&value)) return *scalar;
  const auto* text = std::get_if<runtime::Text>(&value);
  if (const Scalar number = text ? parse_number(text->bytes) : std::nullopt) return number;
  return std::nullopt;
}

// For two values of which at most one is an array, and at most one a hash.
double distance_between_values(const Argument& found, const Argument& reference) {
  const auto* text = std::get_if<runtime::Text>(&found);
  const auto* reference_text = std::get_if<runtime::Text>(&reference);
  if (text && reference_text) return *text == *reference_text ? 0 : unbounded;
  const std::optional<Scalar> number = as_number(found);
  const std::optional<Scalar> reference_number = as_number(reference);
  return number && reference_number ? distance_between(*number, *reference_number) : unbounded;
}

std::string cell_text(const Argument& cell) {
  return match(
      cell, [](const Scalar& scalar) { return scalar ? number_text(*scalar) : "undef"; },
      [](const runtime::Text& text) { return excerpt(text.bytes); },
      [](const runtime::HashPtr&) -> std::string { return "a hash"; },
      [](const auto&) -> std::string { return "an array"; });
}

std::string mismatch_text(std::string_view place, const Argument& found, const Argument& reference) {
  return fmt::format("{} is {}, not {}", place, cell_text(found), cell_text(reference));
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

void Difference::note(double distance, FunctionRef<std::string()> describe) {
  if ((!first_ && distance > 0) || (is_tolerable() && distance > tolerance_)) first_ = describe();
  largest_ = std::max(largest_, distance);
}

void Difference::add(const std::string& name, const Argument& found, const Argument& reference) {
  // Perl's arrays know no extent after one of 0.
  if (values_of(found) && values_of(reference) && values_of(found)->size() > 0) {
    return add_arrays(name, ArrayView(found), ArrayView(reference));
  }
  const runtime::ListPtr list = as_list(found);
  const runtime::ListPtr reference_list = as_list(reference);
  if (list && reference_list) return add_lists(name, *list, *reference_list);
  const auto* hash = std::get_if<runtime::HashPtr>(&found);
  const auto* reference_hash = std::get_if<runtime::HashPtr>(&reference);
  if (hash && reference_hash) return add_hashes(name, **hash, **reference_hash);
  note(distance_between_values(found, reference), [&] { return mismatch_text(name, found, reference); });
}

void Difference::add_arrays(const std::string& name, const ArrayView& found, const ArrayView& reference) {
  if (found.shape() != reference.shape()) {
    return note(unbounded, [&] {
      return fmt::format("{} has shape {}, not {}", name, shape_text(found.shape()),
                         shape_text(reference.shape()));
    });
  }
  for (std::size_t index = 0; index < found.size(); ++index) {
    note(distance_between(found[index], reference[index]), [&] {
      return mismatch_text(name + subscripts_text(found.shape(), index), found[index], reference[index]);
    });
  }
}

void Difference::add_lists(const std::string& name, const runtime::List& found,
                           const runtime::List& reference) {
  const std::size_t length = runtime::length_of(found);
  if (length != runtime::length_of(reference)) {
    return note(unbounded, [&] {
      return fmt::format("{} has {}, not {}", name, counted(length, "element"),
                         runtime::length_of(reference));
    });
  }
  for (std::size_t index = 0; index < length; ++index) {
    const Argument item = runtime::item_of(found, index);
    const Argument reference_item = runtime::item_of(reference, index);
    if (is_reference(item) || distance_between_values(item, reference_item) > 0) {
      add(fmt::format("{}[{}]", name, index), item, reference_item);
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
      note(unbounded, [&] { return place + " is missing"; });
    }
  }
  if (unmatched.empty()) return;
  note(unbounded, [&] { return fmt::format("{}{{{}}} should not exist", name, unmatched.begin()->first); });
}

}  // namespace percuda::cli
