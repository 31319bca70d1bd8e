#pragma once

#include <vector>

#include "src/ir/ir.hpp"
#include "src/passes/hoist_checks.hpp"

namespace percuda::ir {

// A kernel that is optimised as far as can be without knowing which preconditions hold.
struct Plan {
  Kernel kernel;
  Preconditions preconditions;
};

Plan make_plan(Kernel kernel);

// Code for people has no second version of its inner loops.
enum class Audience { Compiler, People };

// The kernel to emit for calls where just these preconditions hold.
Kernel make_variant(const Plan& plan, const std::vector<bool>& holds, Audience audience = Audience::Compiler);

}  // namespace percuda::ir
