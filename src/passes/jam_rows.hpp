#pragma once

#include "src/analysis/divergence.hpp"
#include "src/ir/ir.hpp"

namespace percuda::ir {

// Whether neighbours along an axis of the parallel loop can run as one: they take the same path, cannot
// fail, and keep all that they have in variables.
bool can_jam(const Kernel& kernel, const Parallel& nest, const Divergence& along_axis);

// Blocks for registers. The body does the work of `rows` neighbours along the axis, statement by statement,
// so what they have in common is loaded and computed once. Each keeps its own order of operations. The caller
// steps the counter by `rows`, from a multiple of it.
void jam_rows(Kernel& kernel, Parallel& nest, std::size_t axis, int rows);

}  // namespace percuda::ir
