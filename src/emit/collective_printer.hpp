#pragma once

#include <string>

#include "src/emit/emitted.hpp"
#include "src/schedule/collective_plan.hpp"

namespace percuda::emit {

// A whole file. With `in_slices`, only the blocks that the pc::Board names do their work.
Emitted emit_collective(const schedule::CollectivePlan& plan, bool stoppable, bool in_slices = false);

// For people: what follows the usual prelude, with how to launch it.
std::string list_collective(const schedule::CollectivePlan& plan);

}  // namespace percuda::emit
