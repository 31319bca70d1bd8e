#pragma once

// Removes the dependences that go through arrays. The iterations must touch different elements, which a guard
// may have to confirm; or only combine values into them; or use the array as scratch. Stores through an index
// array are left to a test for races during the run.

#include <set>

#include "src/parallel/iterations.hpp"

namespace percuda::parallel {

struct Arrays {
  std::set<ArrayId> updated;
  std::set<ArrayId> scattered;
  bool has_scratch = false;
  std::size_t independent_levels = 1;  // Of the loop and those that it ends with, one inside the other.
  Block setup;                         // Control code, for when the arrays have their sizes.
};

OrRefusal<Arrays> classify_arrays(Iterations& loop, const Block& entry);

}  // namespace percuda::parallel
