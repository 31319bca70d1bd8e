#include "runtime/values/lists.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "src/support/overloaded.hpp"

namespace percuda::runtime {
namespace {

using Integers = Bulk<std::int64_t>;
using Doubles = Bulk<double>;
using Items = std::vector<Argument>;

bool append_compactly(List& list, Number number) {
  const bool suits_doubles = !number.is_integer() || prints_in_full(number.as_integer());
  if (auto* integers = std::get_if<Integers>(&list.items)) {
    if (number.is_integer() && number.as_integer() <= INT64_MAX) {
      integers->push_back(static_cast<std::int64_t>(number.as_integer()));
      return true;
    }
    if (!suits_doubles || !std::ranges::all_of(*integers, prints_in_full)) return false;
    list.items = Doubles(integers->begin(), integers->end());
  }
  auto* doubles = std::get_if<Doubles>(&list.items);
  if (!doubles || !suits_doubles) return false;
  doubles->push_back(number.as_double());
  return true;
}

Items& in_general_form(List& list) {
  if (auto* items = std::get_if<Items>(&list.items)) return *items;
  Items items;
  items.reserve(length_of(list) + 1);
  for (std::size_t index = 0; index < length_of(list); ++index) items.push_back(item_of(list, index));
  return list.items.emplace<Items>(std::move(items));
}

}  // namespace

std::size_t length_of(const List& list) {
  if (list.texts) return list.texts->ends.size();
  return match(list.items, [](const auto& items) { return items.size(); });
}

Argument item_of(const List& list, std::size_t index) {
  if (list.texts)
    return Text{.bytes = std::string((*list.texts)[index]), .stays_text = list.texts->stay_text};
  return match(
      list.items, [&](const Integers& items) -> Argument { return Scalar{Number::integer(items[index])}; },
      [&](const Doubles& items) -> Argument { return Scalar{Number::fraction(items[index])}; },
      [&](const Items& items) -> Argument { return items[index]; });
}

void append(List& list, Argument item) {
  const auto* scalar = std::get_if<Scalar>(&item);
  if (scalar && *scalar && append_compactly(list, **scalar)) return;
  in_general_form(list).push_back(std::move(item));
}

ListPtr list_of(std::vector<Argument> items) {
  auto list = std::make_shared<List>();
  const auto is_compacted = [&](const Argument& item) {
    const auto* scalar = std::get_if<Scalar>(&item);
    return scalar && *scalar && append_compactly(*list, **scalar);
  };
  if (!std::ranges::all_of(items, is_compacted)) list->items = std::move(items);
  return list;
}

HashPtr hash_of(std::vector<std::pair<std::string, Argument>> entries) {
  auto hash = std::make_shared<Hash>();
  hash->entries.reserve(entries.size());  // So that the keys stay where `values` sees them.
  std::unordered_map<std::string_view, Argument*> values(entries.size());
  for (auto& entry : entries) {
    if (const auto earlier = values.find(entry.first); earlier != values.end()) {
      *earlier->second = std::move(entry.second);
    } else {
      auto& [key, value] = hash->entries.emplace_back(std::move(entry));
      values.emplace(key, &value);
    }
  }
  return hash;
}

}  // namespace percuda::runtime
