#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

bool has_offload(const Block& block);

// An offload may leave a typed array on a GPU. This has the host code fetch each just before the
// serial code that needs its elements, so that one which only parallel loops touch never moves.
void fetch_arrays(Kernel& kernel);

}  // namespace percuda::ir
