#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "src/support/diagnostic.hpp"

namespace percuda::core {

// Lowering first tries the cheap form of each construct. When that proves not to do, it notes where, and goes
// on to look for more such places. A round that has learnt anything is dropped, with its errors.
class Hindsight {
 public:
  enum class Need {
    OwnBody,        // A sub calls itself, so it cannot be inlined.
    ArgumentList,   // From this statement of a sub on, @_ is a real array.
    ResultList,     // How many values a sub, a block or a choice gives is known only at run time.
    Turns,          // A chain of `map` and `grep` has effects, so each must finish before the next starts.
    Copies,         // A loop over a `grep` has no use for the very elements, or may move them.
    ClosureValues,  // Some call through a code reference may be of several subs. It has no place.
    OwnClosures,    // The kernel makes such a value. It has no place.
    Aliases,        // Copies will not do for the very scalars. It has no place.
    LocalCells,     // `local` meets an alias, so it replaces the cells of outer scalars. It has no place.
    LoopCells,      // With aliases: a loop may move the elements that it goes through.
  };

  bool has(Need need, Span where = {}) const {
    return std::ranges::count(known_, std::pair(need, where)) > 0;
  }

  void learn(Need need, Span where = {}) {
    if (!has(need, where)) {
      known_.emplace_back(need, where);
      has_grown_ = true;
    }
    if (!has_grown_) fail(Code::Internal, where, "lowering has not met a need that it knew of");
  }

  // The classes whose objects the kernel may meet. If a new one `matters`, earlier code may have to heed it.
  const std::set<std::string>& classes() const { return classes_; }
  void meet_class(const std::string& name, bool matters) {
    has_grown_ |= classes_.insert(name).second && matters;
  }

  // Whether anything has been learnt since the last call.
  bool take_growth() { return std::exchange(has_grown_, false); }

 private:
  std::vector<std::pair<Need, Span>> known_;
  std::set<std::string> classes_;
  bool has_grown_ = false;
};

}  // namespace percuda::core
