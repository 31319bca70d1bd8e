#pragma once

#include <optional>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// A loop whose counter goes in even steps towards a limit that the loop does not change.
struct CountedLoop {
  // What comes before the test. It does the same each time, so it may run once, before the loop.
  Block header;
  VariableId counter;
  ExprPtr first;  // For a Loop, this reads the counter itself.
  ExprPtr step;   // In I64. It must be positive if the loop ascends, and negative if not.
  ExprPtr limit;  // An integer or a fraction.
  bool ascends = true;
  bool includes_limit = false;
  std::optional<LabelId> exit;  // What the test of a Loop leaves.
  Block body;                   // Without the test and the step.
};

// Knows a For, and a Loop such as `for (my $i = $n; $i > 0; $i -= 2)` becomes.
std::optional<CountedLoop> as_counted(const Kernel& kernel, const Stmt& loop);

// The loop that the statement is, or that is all there is to its regions; else null.
const Stmt* loop_in(const Stmt& stmt);

}  // namespace percuda::ir
