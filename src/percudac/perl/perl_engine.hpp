#pragma once

#include <span>

#include "runtime/runner/runner.hpp"
#include "src/support/source.hpp"

namespace percuda::cli {

// Does what `kernel.run` does, with perl itself as the engine. `file` is the kernel's whole file.
// A timed call may run the kernel twice, to time it without the cost of the store rule.
runtime::CallReport run_in_perl(const Source& file, runtime::Runner& kernel,
                                std::span<runtime::Argument> arguments, bool timed);

}  // namespace percuda::cli
