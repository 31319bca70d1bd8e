#pragma once

// A Perl array may have holes, and a test for one in an inner loop would keep that from tiles and vectors. A
// nest makes no holes, so only what it reads before it writes can be one. That is dealt with once,
// beforehand.

#include <vector>

#include "src/parallel/nests/nest.hpp"

namespace percuda::parallel::nests {

struct UntestedList {
  ArrayId array;
  // The loads for which a hole is an error. The others are of updates such as `+=`, which take it for zero.
  std::vector<ExprPtr> strict_loads;
};

// The block is in canonical form. A list keeps its tests if a hole may mean something, as it does to `//`.
std::vector<UntestedList> drop_tests_for_holes(const Site& site, Block& block);

// Writes the control code that bails out for a hole that is an error, and puts zeros in the others.
void settle_holes(const Site& site, Nest& nest, const UntestedList& list);

}  // namespace percuda::parallel::nests
