#pragma once

// Blocking, for factorisations and triangular solves. Their counters never fall behind the time, so within a
// block of times each counter is either in that block too or beyond it. Iterations with none beyond are the
// diagonal block, those with all beyond are the trailing update, which is a product, and the rest are panels.

#include "src/parallel/nests/axes.hpp"

namespace percuda::parallel::nests {

// None if the pieces have no such form.
Steps in_blocks(const Workshop& shop, const Pieces& pieces, const Axis& time);

}  // namespace percuda::parallel::nests
