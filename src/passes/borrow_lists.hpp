#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Stops counting a variable's reference to a list where something else is sure to keep that alive for as
// long.
void borrow_lists(Kernel& kernel);

}  // namespace percuda::ir
