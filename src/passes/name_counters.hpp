#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// For code that people read. A parallel loop counts its iterations from 0, and computes Perl's counter from
// that number. Where the two are equal, the number takes the counter's name, so that `forward_values` drops
// the copy.
void name_counters(Kernel& kernel);

}  // namespace percuda::ir
