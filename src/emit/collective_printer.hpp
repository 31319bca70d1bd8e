#pragma once

#include <string>

#include "src/collective/gpu_plan.hpp"
#include "src/emit/emitted.hpp"

namespace percuda::emit {

// A whole file.
Emitted emit_collective(const ir::CollectivePlan& plan, bool stoppable);

// For people: what follows the usual prelude, with how to launch it.
std::string list_collective(const ir::CollectivePlan& plan);

}  // namespace percuda::emit
