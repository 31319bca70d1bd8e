#pragma once

#include "runtime/engine/call.hpp"
#include "src/schedule/choose.hpp"

namespace percuda::tests {

// Compiles the emitted CUDA as C++ and runs it on this thread, one block at a time. Each of its threads runs
// until it must wait, so a barrier that is missing shows as a wrong result. Throws the kernel's error, or
// Code::Internal if some threads wait for others that have ended. With `is_told_to_stop`, the host's signal
// is there from the start.
void simulate(const schedule::Scheduled& scheduled, const runtime::Call& call, bool is_told_to_stop = false);

}  // namespace percuda::tests
