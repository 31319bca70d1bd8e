// Changes to the host's code that only help its readers.

#pragma once

#include "src/ir/ir.hpp"

namespace percuda::standalone {

// `n + -1` becomes `n - 1`, and `n - 1 + 1` becomes `n`.
void join_constants(ir::Block& block);

// Control code's variables that hold extents are named after their arrays.
void name_extents(ir::Kernel& control);

}  // namespace percuda::standalone
