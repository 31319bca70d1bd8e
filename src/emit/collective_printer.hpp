#pragma once

#include <string>
#include <string_view>

#include "src/emit/emitted.hpp"
#include "src/schedule/collective_plan.hpp"

namespace percuda::emit {

// A whole file. With `in_slices`, only the blocks that the pc::Board names do their work.
Emitted emit_collective(const schedule::CollectivePlan& plan, bool stoppable, bool in_slices = false);

// The function alone, named for the kernel and the suffix. It cannot be stopped.
Emitted print_collective(const schedule::CollectivePlan& plan, std::string_view suffix);

// For people: that function, with how to launch it.
std::string list_collective(const schedule::CollectivePlan& plan);

}  // namespace percuda::emit
