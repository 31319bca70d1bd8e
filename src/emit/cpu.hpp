#pragma once

#include <vector>

#include "src/emit/emitted.hpp"
#include "src/passes/cpu_schedule.hpp"
#include "src/schedule/cpu_phases.hpp"

namespace percuda::emit {

// C++ for Clang, with no #include. The entry takes a pc::Task, whose words are the parameters, and runs one
// box of the grid. `is_shared` says, for each array, whether other threads update the same memory.
Emitted emit_cpu(const ir::Kernel& kernel, const ir::CpuSchedule& schedule,
                 const std::vector<bool>& is_shared);
Emitted emit_cpu(const ir::Kernel& kernel, const schedule::Phases& phases);

// The serial code of a plain kernel, in the same form.
Emitted emit_host(const ir::Kernel& kernel);

}  // namespace percuda::emit
