#pragma once

#include <optional>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// How the copies that threads make of an array, which cells only update, come together again.
struct Merge {
  Combiner combiner;
  Span span;
  bool wraps;  // The updates have no checks, so neither has their total.
};

// By array; nothing for one whose updates cannot be merged.
std::vector<std::optional<Merge>> find_merges(const Kernel& kernel);

}  // namespace percuda::ir
