#pragma once

#include <span>

#include "runtime/runner/argument.hpp"
#include "src/driver/explanation.hpp"
#include "src/driver/program.hpp"

namespace percuda::runtime {

// With no arguments, the verdicts are those for arrays of doubles and for whole numbers.
Explanation explain(const Program& program, std::span<const Argument> arguments,
                    std::span<const Argument> host_values, std::string_view card);

}  // namespace percuda::runtime
