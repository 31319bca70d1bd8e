#pragma once

#include <vector>

#include "runtime/runner/binding.hpp"

namespace percuda::runtime {

// The grid kernels that a plain kernel's parallel loops become, each named for its line. A call types a loop
// for the values that it meets; with nothing run, the types of the serial code stand for those.
std::vector<ir::Kernel> kernels_of_loops(const Program& program, Binding& binding);

}  // namespace percuda::runtime
