#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Drops a check that a value which is fixed for the call is not zero, if each path to it has made it already.
// Ranges cannot say that of an extent, or of a divisor that may have either sign.
void drop_repeated_checks(Kernel& kernel);

}  // namespace percuda::ir
