#pragma once

#include "runtime/interp/resumable.hpp"

namespace percuda::interp {

// Runs a block-level kernel, block by block.
void run_blocks(Machine& machine, CompileOrdinary compile_ordinary,
                const runtime::Interruption& interruption);

}  // namespace percuda::interp
