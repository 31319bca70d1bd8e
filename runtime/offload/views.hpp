#pragma once

#include <optional>
#include <set>
#include <utility>

#include "runtime/heap/heap.hpp"
#include "src/parallel/offload.hpp"

namespace percuda::offload {

// The list that stands for a parallel::ListView. Its base changes only in `write_back`.
class View {
 public:
  // The items that views stand for, where they might be reached twice. A field of -1 is a whole hash.
  using Claims = std::set<std::pair<const pc::List*, std::int64_t>>;

  View(const parallel::ListView& plan, pc::List& base, runtime::Heap& heap)
      : plan_(plan), base_(base), heap_(heap) {}

  pc::List& base() const { return base_; }
  // Makes the list afresh. Null if an item does not suit it, or is claimed already.
  pc::List* fill(Claims& claims);
  // False if the heap has failed.
  [[nodiscard]] bool write_back();

  // The rest are for a hash.
  runtime::ArrayPtr table() const;
  // One for the next run, which is large enough for as many keys as the last has logged.
  runtime::ArrayPtr new_log() const;
  // Gives how many there were.
  std::int64_t add_keys_in(runtime::Array& log);

 private:
  pc::List* holder_of(std::int64_t index) const { return plan_.field ? base_.at<pc::List*>(index) : &base_; }
  pc::Boxed item_at(std::int64_t index) const;
  bool suits(pc::Boxed item) const;
  bool claim(Claims& claims) const;

  const parallel::ListView& plan_;
  pc::List& base_;
  runtime::Heap& heap_;
  pc::Held<pc::List*> list_;
  std::optional<runtime::KeyTable> keys_;  // The hash's, and those that the loop has logged.
  std::int64_t size_of_log_ = 1 << 12;
};

}  // namespace percuda::offload
