#pragma once

#include <vector>

#include "src/analysis/bounds.hpp"
#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::ir {

// Tests that can be made before a launch. Each holds if its margin is not negative.
struct Preconditions {
  BoundTable table;
  std::vector<Bound> margins;

  // Which of them hold for a call. `scratch` saves an allocation.
  void test(const CallShape& call, std::vector<bool>& holds, std::vector<Int128>& scratch) const;
};

// Bounds each index by a formula over the call's extents and integers. Where that could show an index to be
// in range, or not negative, its test is made to depend on an Assumed. Bounds may be too wide, so a
// precondition that fails is no error: the test just stays. The kernel needs its ranges.
Preconditions hoist_checks(Kernel& kernel);

// Replaces each Assumed with whether it holds.
void resolve_assumptions(Kernel& kernel, const std::vector<bool>& holds);

}  // namespace percuda::ir
