#pragma once

#include <set>
#include <utility>

#include "src/specialise/list_table.hpp"

namespace percuda::specialise {

// Which lists and arrays the code changes. A call is taken to do whatever any sub does.
class Effects {
 public:
  struct Changes {
    std::set<ListId> resized;
    std::set<ListId> moved;  // Their elements get other indices, or are taken out.
    std::set<ListId> stored_lists;
    std::set<ir::ArrayId> stored_arrays;
  };

  explicit Effects(ListTable& lists) : lists_(lists) {}

  void note_resize(const Kind& list);
  void note_store(const Kind& whole);
  void note_move_in_sub(const Kind& list);

  // A loop takes these aside, to learn what its own body resizes, and then adds them again.
  std::set<ListId> take_resized() { return std::exchange(recent_.resized, {}); }
  void add_resized(const std::set<ListId>& lists) { recent_.resized.insert(lists.begin(), lists.end()); }
  bool is_resized(ListId list) const { return recent_.resized.contains(list); }

  void start_sub() { recent_ = {}; }
  void finish_sub();
  const Changes& of_subs() const { return of_subs_; }

  // Whether anything has been learnt of the subs since the last call.
  bool take_growth() { return std::exchange(has_grown_, false); }

 private:
  ListTable& lists_;
  Changes recent_;
  Changes of_subs_;
  bool has_grown_ = false;
};

}  // namespace percuda::specialise
