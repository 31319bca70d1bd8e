#pragma once

// Removes the dependences that go through variables. What an iteration assigns before it reads is private.
// Any other variable that the loop assigns must be an induction variable, a reduction, a scan or an extreme.

#include <optional>
#include <vector>

#include "src/parallel/iterations.hpp"

namespace percuda::parallel {

// A running total that the loop reads. The body sums what one iteration adds to it in `amount`.
struct Scan {
  VariableId variable;
  VariableId amount;
};

// Variables that end as one iteration left them: of those that set `is_taken`, the first or the last with the
// best key. An iteration starts with their values from before the loop.
struct Selection {
  ir::VariableSet outputs;
  VariableId is_taken;
  ExprPtr key;  // Null if there is none.
  Combiner order = Combiner::Least;
  bool takes_last = true;
  ir::VariableSet carried;  // What only the search for that iteration may compute.
};

struct Scalars {
  ir::VariableSet inductions;
  std::vector<Scan> scans;
  std::vector<Selection> selections;
  ir::VariableSet extremes;           // Each cell finds its own, which it hands in as it closes.
  bool needs_last_iteration = false;  // It leaves values that are read after the loop.
};

// Rewrites the body, and adds to the opening, the closing and the control code.
OrRefusal<Scalars> classify_scalars(Iterations& loop, const ir::References& references);

}  // namespace percuda::parallel
