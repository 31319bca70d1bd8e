#pragma once

// For the passes that make a grid's cells leave records for the runtime.

#include <string>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// An array of rank 1 that the runtime provides, and in which each cell writes its own elements.
ArrayId add_list(Kernel& kernel, std::string name, Storage storage);
// The place of an iteration of the nest in perl's order, which must fit the type.
ExprPtr cell_number(const Kernel& kernel, const Parallel& nest, Primitive type);

}  // namespace percuda::ir
