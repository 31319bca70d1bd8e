#include "src/specialise/effects.hpp"

namespace percuda::specialise {
namespace {

// Whether any was new.
bool add_all(auto& set, const auto& more) {
  const std::size_t before = set.size();
  set.insert(more.begin(), more.end());
  return set.size() > before;
}

}  // namespace

void Effects::note_resize(const Kind& list) {
  lists_.note_write(list);
  add_all(recent_.resized, list.lists);
}

void Effects::note_store(const Kind& whole) {
  add_all(recent_.stored_lists, whole.lists);
  add_all(recent_.stored_arrays, whole.arrays);
}

void Effects::note_move_in_sub(const Kind& list) { has_grown_ |= add_all(of_subs_.moved, list.lists); }

void Effects::finish_sub() {
  has_grown_ |= add_all(of_subs_.resized, recent_.resized);
  has_grown_ |= add_all(of_subs_.stored_lists, recent_.stored_lists);
  has_grown_ |= add_all(of_subs_.stored_arrays, recent_.stored_arrays);
}

}  // namespace percuda::specialise
