#pragma once

#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// Most lists of fractions have no holes, and a test for one keeps a grid out of SIMD lanes and tiles. This
// makes each such test depend on a flag that the control code asks for, so that the usual variant has none.
void skip_tests_for_holes(Draft& draft);

}  // namespace percuda::parallel
