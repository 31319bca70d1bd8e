#pragma once

#include <string>

#include "src/emit/emitted.hpp"
#include "src/passes/pipeline.hpp"
#include "src/schedule/choose.hpp"

namespace percuda::emit {

// If it is `stoppable`, its loops look now and then for the host's signal to stop.
Emitted emit_cuda(const schedule::Scheduled& scheduled, bool stoppable);

// A file for people: the kernel for when all its preconditions hold, the one for when none do, and the first
// as it is scheduled for a large call.
std::string list_cuda(const ir::Plan& plan);

}  // namespace percuda::emit
