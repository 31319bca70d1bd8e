#pragma once

// Keeps in variables what a cell puts in memory only to read it again.

#include "src/ir/ir.hpp"

namespace percuda::parallel {

// A load of the element that the cell has just stored becomes the stored value. The grid then does not read
// what it writes, and needs no copy of that array to start again from.
void forward_stores(ir::Kernel& kernel, ir::Block& cell);

// A short array of the cell's own, such as `[$x, $y, $z]`, becomes a variable for each element if all its
// indices are known. That mostly does away with its holes, which the schedules and the lanes cannot take.
void scalarise_arrays(ir::Kernel& kernel, ir::Block& cell);

}  // namespace percuda::parallel
