#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Gives each integer variable and operation the narrowest type that its range allows.
void narrow_integers(Kernel& kernel);

}  // namespace percuda::ir
