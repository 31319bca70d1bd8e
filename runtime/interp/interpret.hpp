#pragma once

#include "runtime/engine/call.hpp"

namespace percuda::interp {

// Runs a kernel on this thread, cell by cell in perl's order, and reports any race between cells.
void interpret(const ir::Kernel& kernel, const runtime::Call& call,
               const runtime::Interruption& interruption);

}  // namespace percuda::interp
