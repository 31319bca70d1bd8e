#pragma once

#include <string>

#include "src/standalone/interface.hpp"
#include "src/standalone/loops.hpp"

namespace percuda::standalone {

// Adds a part's kernels to the file, and a function of this name that launches one. It takes a pc::Attempt, a
// pc::Buffer for each of the part's arrays that comes with the call, and the part's inputs.
void add_part_launcher(const Loop& loop, std::size_t part, const std::string& name, Launcher& file);

}  // namespace percuda::standalone
