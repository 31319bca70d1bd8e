#include "runtime/values/nesting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

// The lists and hashes at one depth. Each is there once, however many references lead to it.
struct Level {
  std::vector<const List*> lists;
  std::vector<const Hash*> hashes;

  bool empty() const { return lists.empty() && hashes.empty(); }

  void add(const Argument& value) {
    if (const auto* list = std::get_if<ListPtr>(&value)) lists.push_back(list->get());
    if (const auto* hash = std::get_if<HashPtr>(&value)) hashes.push_back(hash->get());
  }

  Level below() const {
    Level next;
    for (const List* list : lists) {
      const auto* items = std::get_if<std::vector<Argument>>(&list->items);
      if (!items) continue;
      for (const Argument& item : *items) next.add(item);
    }
    for (const Hash* hash : hashes) {
      for (const auto& entry : hash->entries) next.add(entry.second);
    }
    keep_each_once(next.lists);
    keep_each_once(next.hashes);
    return next;
  }

  template <class Pointer>
  static void keep_each_once(std::vector<Pointer>& pointers) {
    std::ranges::sort(pointers);
    pointers.erase(std::unique(pointers.begin(), pointers.end()), pointers.end());
  }
};

Level top_of(const Argument& value) {
  Level level;
  level.add(value);
  return level;
}

}  // namespace

void check_nesting(const Argument& value) {
  int depth = 0;
  for (Level level = top_of(value); !level.empty(); level = level.below()) {
    if (++depth <= deepest_nesting) continue;
    fail(Code::Argument, fmt::format("lists and hashes are nested more than {} deep", deepest_nesting));
  }
}

bool has_changes(const Argument& value) {
  for (Level level = top_of(value); !level.empty(); level = level.below()) {
    if (std::ranges::any_of(level.lists, &List::changed)) return true;
    if (std::ranges::any_of(level.hashes, &Hash::changed)) return true;
  }
  return false;
}

bool holds_text(const Argument& value) {
  const auto has_text_item = [](const List* list) {
    if (list->texts) return true;
    const auto* items =
        std::get_if<std::vector<Argument>>(list->rows ? &list->rows->cells.items : &list->items);
    return items && std::ranges::any_of(
                        *items, [](const Argument& item) { return std::holds_alternative<Text>(item); });
  };
  const auto has_text_value = [](const Hash* hash) {
    return std::ranges::any_of(hash->entries,
                               [](const auto& entry) { return std::holds_alternative<Text>(entry.second); });
  };
  for (Level level = top_of(value); !level.empty(); level = level.below()) {
    if (std::ranges::any_of(level.lists, has_text_item)) return true;
    if (std::ranges::any_of(level.hashes, has_text_value)) return true;
  }
  return false;
}

}  // namespace percuda::runtime
