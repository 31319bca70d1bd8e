#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// In parallel code, a Square need not have the bits of the library's `pow`, and becomes a product.
void multiply_squares(Kernel& kernel);

}  // namespace percuda::ir
