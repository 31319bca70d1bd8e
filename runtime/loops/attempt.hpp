#pragma once

#include "runtime/loops/loop_call.hpp"

namespace percuda::loops {

// Runs the loop that the host offers, if that is safe and worth it.
pc::Answer attempt(LoopCall& call, std::size_t plan);

}  // namespace percuda::loops
