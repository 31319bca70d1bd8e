#include "runtime/data/array_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/support/overloaded.hpp"
#include "src/support/text.hpp"

namespace percuda::data {

using runtime::ArrayPtr;
using runtime::UntypedArrayPtr;

std::string shape_text(const Shape& shape) {
  std::vector<std::string> extents;
  for (const std::int64_t extent : shape) extents.push_back(std::to_string(extent));
  return joined(extents, "x");
}

std::string subscripts_text(const Shape& shape, std::size_t index) {
  std::string text;
  for (std::size_t axis = shape.size(); axis > 0; --axis) {
    const auto length = static_cast<std::size_t>(shape[axis - 1]);
    text.insert(0, fmt::format("[{}]", index % length));
    index /= length;
  }
  return text;
}

ArrayPtr values_of(const Argument& argument) {
  return match(
      argument, [](const auto&) { return ArrayPtr{}; }, [](const ArrayPtr& array) { return array; },
      [](const UntypedArrayPtr& array) { return array->values; });
}

bool is_reference(const Argument& argument) {
  return !std::holds_alternative<Scalar>(argument) && !std::holds_alternative<runtime::Text>(argument);
}

Argument copy_of(const Argument& argument) {
  return match(
      argument, [](const auto& other) -> Argument { return other; },
      [](const ArrayPtr& array) -> Argument { return array->copy(); },
      [](const UntypedArrayPtr& array) -> Argument {
        return std::make_shared<runtime::UntypedArray>(
            runtime::UntypedArray{array->values->copy(), array->defined ? array->defined->copy() : nullptr});
      },
      [](const runtime::ListPtr& list) -> Argument {
        auto copy = std::make_shared<runtime::List>(*list);
        if (auto* items = std::get_if<std::vector<Argument>>(&copy->items)) {
          for (Argument& item : *items) item = copy_of(item);
        }
        return copy;
      },
      [](const runtime::HashPtr& hash) -> Argument {
        auto copy = std::make_shared<runtime::Hash>(*hash);
        for (auto& entry : copy->entries) entry.second = copy_of(entry.second);
        return copy;
      });
}

std::map<std::string_view, const Argument*> by_key(const runtime::Hash& hash) {
  std::map<std::string_view, const Argument*> values;
  for (const auto& [key, value] : hash.entries) values.emplace(key, &value);
  return values;
}

ArrayView::ArrayView(const Argument& array)
    : values_(values_of(array)), bytes_(values_->on_host(runtime::Access::Read)) {
  const auto* untyped = std::get_if<UntypedArrayPtr>(&array);
  if (untyped && (*untyped)->defined) defined_ = (*untyped)->defined->on_host(runtime::Access::Read);
}

Scalar ArrayView::operator[](std::size_t index) const {
  if (!defined_.empty() && defined_[index] == std::byte{0}) return std::nullopt;
  return load_element(storage(), bytes_.data(), index);
}

std::optional<std::size_t> ArrayView::first_undef() const {
  const auto found = std::find(defined_.begin(), defined_.end(), std::byte{0});
  if (found == defined_.end()) return std::nullopt;
  return found - defined_.begin();
}

}  // namespace percuda::data
