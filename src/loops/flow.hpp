#pragma once

#include <map>

#include "src/loops/tree.hpp"

namespace percuda::loops {

// How values pass through a block's variables.
struct Flow {
  Variables exposed;  // It may read what these held before it.
  Variables sure;     // It assigns these on every path to its end.
};

Flow flow_of(const Block& block);

// For each loop of the block, the variables that may be read after it.
using Liveness = std::map<const Stmt*, Variables>;
Liveness find_liveness(const Block& block);

}  // namespace percuda::loops
