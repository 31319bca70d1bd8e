#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "src/support/source.hpp"

namespace percuda::core {

// Lowering first tries the cheap form of each construct. When that proves not to do, it notes where, and
// starts again.
class Hindsight {
 public:
  enum class Need {
    OwnBody,       // A sub calls itself, so it cannot be inlined.
    ArgumentList,  // From this statement of a sub on, @_ is a real array.
    ResultList,    // How many values a sub, a block or a choice gives is known only at run time.
    Turns,         // A chain of `map` and `grep` has effects, so each must finish before the next starts.
    Copies,        // A loop over a `grep` has no use for the very elements, or may move them.
  };
  struct StartAgain {};

  bool has(Need need, Span where) const { return std::ranges::count(known_, std::pair(need, where)) > 0; }

  // A start for each need would take quadratic time. After a few, lowering skips the statement and looks for
  // more.
  bool learns_in_bulk() const { return known_.size() > 8; }

  [[noreturn]] void learn(Need need, Span where) {
    known_.emplace_back(need, where);
    throw StartAgain{};  // NOLINT(hicpp-exception-baseclass): it is no error.
  }

 private:
  std::vector<std::pair<Need, Span>> known_;
};

}  // namespace percuda::core
