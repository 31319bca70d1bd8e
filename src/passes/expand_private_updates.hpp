#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Turns an Update of an array that iterations do not share into a load and a store.
void expand_private_updates(Kernel& kernel);

}  // namespace percuda::ir
