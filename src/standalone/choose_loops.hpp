// Which of a plain kernel's offloads a standalone file has.

#pragma once

#include <string>
#include <vector>

#include "src/parallel/parallelise.hpp"
#include "src/standalone/loops.hpp"

namespace percuda::standalone {

// Takes those that a GPU can run and may need, and warns of parallel loops that are left to the host.
Loops choose_loops(parallel::Parallelised& made, bool sizes_are_small, std::vector<std::string>& warnings);

}  // namespace percuda::standalone
