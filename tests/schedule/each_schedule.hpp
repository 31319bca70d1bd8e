#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/schedule/choose.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {

// The kernel files of tests/kernels/tiled, by name. One with `tiles` or `patches` in its name is written for
// those.
std::vector<std::string> tiled_kernels();

// The candidates that apply to the call, in their order.
std::vector<schedule::Scheduled> schedules_for(const Trial& trial);

// Throws what the kernel fails with.
using Launcher = std::function<void(const schedule::Scheduled&, const runtime::Call&)>;

// Holds the schedule's result, or its error, to the interpreter's on the typed tree.
void expect_as_interpreted(const Trial& trial, const schedule::Scheduled& scheduled, const Launcher& launch);

}  // namespace percuda::tests
