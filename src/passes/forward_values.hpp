#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Puts a value in the place of a variable that is set once: if it is a mere copy of another variable, or if
// the variable is a temporary with one use. The result reads like the Perl that it came from.
void forward_values(Kernel& kernel);

}  // namespace percuda::ir
