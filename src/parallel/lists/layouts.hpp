#pragma once

#include <map>
#include <optional>

#include "src/parallel/lists/classes.hpp"

namespace percuda::parallel {

enum class Layout {
  Dense,  // It is left to dense_lists.hpp.
  Image,
  Arena,
  Keyed,  // A hash that the loop changes, as a view of its values.
};

// Where each class of a draft's lists goes.
class Layouts {
 public:
  // With `needs_arena`, a private list goes there even if it might be dense.
  Layouts(ListClasses& classes, bool needs_arena);

  const std::optional<Refusal>& refusal() const { return refusal_; }
  Layout of(std::size_t id) const { return layouts_.contains(id) ? layouts_.at(id) : Layout::Dense; }
  bool has(Layout layout) const;
  // If the class is one list, which the host can find.
  std::optional<ListPath> path_of(std::size_t id) const;
  // For records of the image whose fields the loop stores: the class of the array that they are in.
  std::optional<std::size_t> array_of_records(std::size_t id) const;

 private:
  void find_paths(std::size_t id, ListPath path);
  std::set<std::size_t> reached_from(std::size_t id);
  bool suits_image(std::size_t id);
  bool suits_view(std::size_t id);
  void place_shared(std::size_t id);
  void place_private(std::size_t id, bool needs_arena);
  void check_rows(std::size_t id);

  ListClasses& classes_;
  std::multimap<std::size_t, std::size_t> holders_;  // The classes that have each as an item.
  std::map<std::size_t, ListPath> paths_;
  std::map<std::size_t, Layout> layouts_;
  std::optional<Refusal> refusal_;
};

}  // namespace percuda::parallel
