#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/array/array.hpp"
#include "src/prelude/list.hpp"

namespace percuda::offload {

// The lists of numbers that stay in arrays between the steps of a serial loop: see
// parallel/list_requests.hpp. Such an array is never changed, so that lists can share one.
class ResidentLists {
 public:
  struct Entry {
    runtime::ArrayPtr array;
    bool lacks_holes = false;  // As far as is known.
    bool is_stale = false;     // The list's own items are.
  };

  bool empty() const { return entries_.empty(); }
  std::vector<const pc::List*> lists() const;
  Entry* find(const pc::List& list);
  // The list gets the array's length. False if the heap has failed.
  [[nodiscard]] bool keep(pc::List& list, Entry entry);
  // Forgets those that nothing else refers to.
  void drop_unused();

  // These make the items good. Once a list has been fetched for writing, it is no longer here.
  void fetch(const pc::List& list, runtime::Access access);
  void fetch_all(runtime::Access access);

 private:
  // Each list has a reference from here.
  std::unordered_map<const pc::List*, Entry> entries_;
};

}  // namespace percuda::offload
