#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/analysis/liveness.hpp"
#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// Control code that does what a loop does: its four parts in order.
struct LoopPlan {
  ir::Block counting;
  ir::ExprPtr has_iterations;  // The rest may run only if this holds.
  ir::Block before;
  std::optional<ir::Stmt> cells;  // A Parallel, unless the launches `before` it do all the work.
  ir::Block after;

  // If serial code may have to go on: how many iterations are done, and whether that is all of them.
  ir::ExprPtr done;
  ir::ExprPtr is_finished;
  std::optional<ir::LabelId> exit;  // What the loop's own test leaves.
  bool is_search = false;
  // It needs no launch but that of its cells, and no array but slots, so it can be fused or be a time step.
  bool is_simple = false;
  bool has_inner_loops = false;

  ir::Block sketch;
  int passes = 1;
  std::vector<std::string> notes;
  std::vector<Span> collapsed;  // The inner loops that are axes of the grid.
};

// `entry` is the straight code before the loop, and `live` what is read after it.
OrRefusal<LoopPlan> plan_loop(Draft& draft, const ir::Stmt& loop, const ir::Block& entry,
                              const ir::VariableSet& live);

}  // namespace percuda::parallel
