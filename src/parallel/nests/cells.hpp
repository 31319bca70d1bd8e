#pragma once

#include "src/parallel/nests/steps.hpp"

namespace percuda::parallel::nests {

// The code that runs the pieces' iterations in the order of the text. An element that they accumulate in is
// held in a variable. The parameters, which include the cell's coordinates, are known to be in the `context`.
Block code_of_cell(const Site& site, const Pieces& given, const isl::set& context);

}  // namespace percuda::parallel::nests
