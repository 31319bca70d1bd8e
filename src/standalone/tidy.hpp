// Changes to the host's code that only help its readers.

#pragma once

#include "src/ir/ir.hpp"

namespace percuda::standalone {

// `n + -1` becomes `n - 1`, and `n - 1 + 1` becomes `n`.
void join_constants(ir::Block& block);

// A temporary that holds `$#$v` or `$n - 1` gives way to that expression, which `join_constants` can then
// see.
void inline_last_indices(ir::Kernel& host);

// `if (c) {...} if (!c) {...}` becomes one test with an `else`.
void join_opposite_tests(ir::Block& block);

// Control code's variables that hold extents are named after their arrays.
void name_extents(ir::Kernel& control);

}  // namespace percuda::standalone
