#pragma once

// In Floyd and Warshall's algorithm, step k reads row k and column k, and also stores to them. Those stores
// put back what was there, so they keep nothing serial. Nothing in the text says so, though, so the grid
// tests it, and bails out if a value would change.

#include "src/parallel/nests/nest.hpp"

namespace percuda::parallel::nests {

// Whether it has found such stores.
bool speculate_on_silent_stores(const Site& site, Nest& nest);

}  // namespace percuda::parallel::nests
