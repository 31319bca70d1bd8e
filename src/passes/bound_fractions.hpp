#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Settles comparisons of fractions that are made of small integers and constants, such as the test that a
// weighted mean of bytes fits a byte. It needs the ranges of integers.
void bound_fractions(Kernel& kernel);

}  // namespace percuda::ir
