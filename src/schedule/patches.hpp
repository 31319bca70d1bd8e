#pragma once

// For kernels with no long loop, which memory limits. A thread takes a patch of neighbouring cells. If the
// whole patch is in the interior, it loads all that its cells need at once, 16 bytes at a time, computes them
// with no test of a boundary, and stores them likewise. The cells of any other patch run the kernel as it was
// written. The thread itself makes that test, so the code is right for any call whose arrays start at
// multiples of 16 bytes.

#include <optional>
#include <vector>

#include "src/schedule/schedule.hpp"
#include "src/schedule/windows.hpp"

namespace percuda::schedule {

struct PatchPlan {
  Side row;
  Side column;  // The axis along which the kernel stores, so not always the last.
  // A row's patches start early by this, modulo their width, so that the windows are aligned.
  std::optional<Polynomial> skew;
  std::vector<Polynomial> margins;  // None is negative for a cell of the interior.
  std::vector<Window> windows;
  ir::Block interior;
  std::optional<ir::VariableId> has_failed;  // The interior sets it, if its checks are deferred.
};

// The kernel's loops must be counted. Its body becomes that of the interior, and it gains the plan's
// variables and arrays. Nothing if the schedule does not suit the call.
std::optional<PatchPlan> plan_patches(ir::Kernel& kernel, const Schedule& schedule,
                                      const ir::CallShape& call);

// Whether nearly all patches of this call are in the interior.
bool suits(const ir::Kernel& kernel, const PatchPlan& plan, const ir::CallShape& call);

// Whether the block loads the window together and turns it in shared memory: it is too narrow to turn in
// registers.
bool passes_through_tile(const PatchPlan& plan, const Window& window);

}  // namespace percuda::schedule
