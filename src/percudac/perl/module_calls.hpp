#pragma once

#include <span>
#include <vector>

#include "src/percudac/results.hpp"
#include "src/percudac/timing.hpp"

namespace percuda::cli {

// The seconds of each warm call that a Perl script makes through the module, from the same data as the call
// that gave `first`. None if there is no perl, or it has no module that takes the kernel.
std::vector<double> time_module_calls(const runtime::Runner& kernel,
                                      std::span<const runtime::Argument> arguments, const Results& first,
                                      const Repeats& repeats);

}  // namespace percuda::cli
