#pragma once

#include <vector>

#include "src/schedule/polynomial.hpp"

namespace percuda::schedule {

// Whether a load gives back just what the store was given, with nothing cut off or rounded.
bool keeps_its_value(const ir::Store& store);

// Holds in a variable each element that is a cell's only one of its array and that a loop stores to, as in
// `$out->[$x][$y] += ...`. It is loaded first and stored last, with its rounding kept in between. Returns the
// elements, which must exist for every cell, and differ from cell to cell. The kernel must be straightened.
std::vector<Place> keep_in_registers(ir::Kernel& kernel);

}  // namespace percuda::schedule
