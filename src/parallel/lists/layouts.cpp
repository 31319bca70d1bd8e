#include "src/parallel/lists/layouts.hpp"

#include <algorithm>
#include <ranges>

namespace percuda::parallel {

Layouts::Layouts(ListClasses& classes, bool needs_arena) : classes_(classes) {
  const std::vector<std::size_t> all = classes.all();
  for (const std::size_t id : all) {
    for (const auto& [place, row] : classes.rows_of(id)) holders_.emplace(row, id);
  }
  for (const std::size_t id : all) {
    if (classes[id].operands.size() == 1 && !holders_.contains(id))
      find_paths(id, {classes[id].operands.front()});
  }
  for (const std::size_t id : all) {
    if (!classes[id].operands.empty()) place_shared(id);
    if (!classes[id].makers.empty()) place_private(id, needs_arena);
  }
  for (const std::size_t id : all) check_rows(id);
}

bool Layouts::has(Layout layout) const {
  return std::ranges::count(layouts_ | std::views::values, layout) > 0;
}

std::optional<ListPath> Layouts::path_of(std::size_t id) const {
  return paths_.contains(id) ? std::optional(paths_.at(id)) : std::nullopt;
}

std::optional<std::size_t> Layouts::array_of_records(std::size_t id) const {
  const ListClass& records = classes_[id];
  if (records.stored_places.empty() || records.is_edited || !records.operands.empty() ||
      !records.makers.empty() || records.parts.contains(ListClass::any_place) || records.is_counted ||
      records.is_stored || holders_.count(id) != 1)
    return std::nullopt;
  const std::size_t array = holders_.find(id)->second;
  const auto is_row = [&](std::int64_t place) { return classes_.rows_of(id).contains(place); };
  const bool suits = paths_.contains(array) && classes_[array].holds == Holds::Lists &&
                     std::ranges::none_of(records.stored_places, is_row);
  return suits ? std::optional(array) : std::nullopt;
}

void Layouts::find_paths(std::size_t id, ListPath path) {
  if (!classes_[id].makers.empty()) return;
  paths_[id] = path;
  for (const auto& [place, row] : classes_.rows_of(id)) {
    if (place == ListClass::any_place || classes_[id].holds != Holds::Boxed ||
        classes_[id].stored_places.contains(place) || holders_.count(row) != 1 ||
        !classes_[row].operands.empty())
      continue;
    path.fields.push_back(place);
    find_paths(row, path);
    path.fields.pop_back();
  }
}

std::set<std::size_t> Layouts::reached_from(std::size_t id) {
  std::set<std::size_t> reached{id};
  for (std::vector<std::size_t> pending{id}; !pending.empty();) {
    const std::size_t next = pending.back();
    pending.pop_back();
    for (const auto& [place, row] : classes_.rows_of(next)) {
      if (reached.insert(row).second) pending.push_back(row);
    }
  }
  return reached;
}

// A lone array of numbers is dense as it is.
bool Layouts::suits_image(std::size_t id) {
  const ListClass& list = classes_[id];
  const bool is_lone = paths_.contains(id) && classes_.rows_of(id).empty() && list.holds != Holds::Boxed &&
                       !list.has_lookups && !list.is_counted && !list.is_compared;
  return !is_lone && std::ranges::all_of(reached_from(id), [&](std::size_t inner) {
    return classes_[inner].makers.empty() && (!classes_[inner].is_changed() || array_of_records(inner));
  });
}

bool Layouts::suits_view(std::size_t id) {
  const ListClass& hash = classes_[id];
  return paths_.contains(id) && hash.has_lookups && !hash.is_edited && !hash.is_counted &&
         !hash.is_compared && classes_.rows_of(id).empty();
}

void Layouts::place_shared(std::size_t id) {
  if (suits_image(id)) {
    for (const std::size_t inner : reached_from(id)) layouts_[inner] = Layout::Image;
  } else if (suits_view(id)) {
    layouts_[id] = Layout::Keyed;
  } else {
    for (const auto& [place, row] : classes_.rows_of(id)) {
      if (paths_.contains(row)) place_shared(row);
    }
  }
}

// A row that goes into a shared list is left to be an output.
void Layouts::place_private(std::size_t id, bool needs_arena) {
  const ListClass& list = classes_[id];
  const auto [first, end] = holders_.equal_range(id);
  const auto is_shared = [&](const auto& holder) { return classes_[holder.second].makers.empty(); };
  if (!list.operands.empty() || std::any_of(first, end, is_shared) || !list.is_made_alike()) return;
  if (list.has_lookups || list.is_counted) {
    refusal_ = {"it makes a hash with other keys than whole numbers, or goes through its keys"};
  } else if (needs_arena || first != end || list.makers.size() > 1 || list.is_hash() || list.is_shifted ||
             list.is_compared || !classes_.rows_of(id).empty()) {
    layouts_[id] = Layout::Arena;
  }
}

// The host can find a row of a dense list for the other layouts only by its path.
void Layouts::check_rows(std::size_t id) {
  for (const auto& [place, row] : classes_.rows_of(id)) {
    const bool is_flat = of(row) == Layout::Image || of(row) == Layout::Arena;
    const bool suits = of(id) == Layout::Dense ? of(row) == Layout::Dense || paths_.contains(row) : is_flat;
    if (!suits && !refusal_)
      refusal_ = {"it moves references between the lists that it makes and those that it changes"};
  }
}

}  // namespace percuda::parallel
