#pragma once

#include "src/parallel/nests/steps.hpp"

namespace percuda::parallel::nests {

// Has a step of Teams work on copies in shared memory, of each part of an array that fits a small box. The
// statements that it then needs go into `made`.
void stage_in_shared_memory(const Site& site, Nest& nest, Step& teams, std::deque<Statement>& made);

}  // namespace percuda::parallel::nests
