#pragma once

#include "src/emit/c_expressions.hpp"

namespace percuda::emit {

// Has the kernel's costliest operations on a GPU spelt as cheaper ones that give the same bits: a quotient of
// fractions by a constant, and a comparison of a sum of squares with one.
void reduce_strength(const ir::Kernel& kernel, CExpressions& spelling);

}  // namespace percuda::emit
