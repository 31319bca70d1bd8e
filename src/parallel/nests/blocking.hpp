#pragma once

// Blocking, for factorisations and triangular solves. Their counters never fall behind the time, so within a
// block of times each counter is either in that block too or beyond it. Iterations with none beyond are the
// diagonal block, those with all beyond are the trailing update, which is a product, and the rest are panels.

#include "src/parallel/nests/axes.hpp"

namespace percuda::parallel::nests {

// None if the pieces have no such form.
Steps in_blocks(const Workshop& shop, const Pieces& pieces, const Axis& time);
// For a processor, where only one counter keeps ahead of the time, as the column does in a QR factorisation.
// Each cell beyond a block goes through all the block's times while its elements are in the cache.
Steps in_panels(const Workshop& shop, const Pieces& pieces, const Axis& time);

}  // namespace percuda::parallel::nests
