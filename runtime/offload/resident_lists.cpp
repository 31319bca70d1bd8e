#include "runtime/offload/resident_lists.hpp"

#include "runtime/offload/packing.hpp"

namespace percuda::offload {
namespace {

// NOLINTNEXTLINE(*-const-cast): `keep` was given it to change.
pc::List* as_kept(const pc::List* list) { return const_cast<pc::List*>(list); }

}  // namespace

std::vector<const pc::List*> ResidentLists::lists() const {
  std::vector<const pc::List*> all;
  all.reserve(entries_.size());
  for (const auto& [list, entry] : entries_) all.push_back(list);
  return all;
}

ResidentLists::Entry* ResidentLists::find(const pc::List& list) {
  const auto found = entries_.find(&list);
  return found == entries_.end() ? nullptr : &found->second;
}

bool ResidentLists::keep(pc::List& list, Entry entry) {
  const std::int64_t length = entry.array->shape().front();
  if (!pc::reserve(&list, length)) return false;
  list.length = length;
  if (entries_.insert_or_assign(&list, std::move(entry)).second) pc::retain(&list);
  return true;
}

void ResidentLists::drop_unused() {
  for (const pc::List* const list : lists()) {
    if (list->references > 1) continue;
    entries_.erase(list);
    pc::release(as_kept(list));
  }
}

void ResidentLists::fetch(const pc::List& list, runtime::Access access) {
  Entry* const entry = find(list);
  if (!entry) return;
  if (entry->is_stale)
    read_bytes(*entry->array, 0, {reinterpret_cast<std::byte*>(list.items), entry->array->size_in_bytes()});
  entry->is_stale = false;
  if (access == runtime::Access::Read) return;
  entries_.erase(&list);
  pc::release(as_kept(&list));
}

void ResidentLists::fetch_all(runtime::Access access) {
  drop_unused();
  for (const pc::List* const list : lists()) fetch(*list, access);
}

}  // namespace percuda::offload
