#pragma once

#include <span>

#include "runtime/runner/argument.hpp"
#include "src/kernel/program.hpp"
#include "src/loops/explanation.hpp"

namespace percuda::loops {

// With no arguments, the verdicts are those for any call.
Explanation explain(const Program& program, std::span<const runtime::Argument> arguments,
                    std::span<const runtime::Argument> host_values);

}  // namespace percuda::loops
