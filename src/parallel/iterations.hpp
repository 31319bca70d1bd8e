#pragma once

#include <set>
#include <string>
#include <vector>

#include "src/analysis/counted_loop.hpp"
#include "src/analysis/liveness.hpp"
#include "src/analysis/references.hpp"
#include "src/parallel/control.hpp"

namespace percuda::parallel {

// A loop that is being planned, with its iterations numbered from zero.
class Iterations {
 public:
  // Emits the code that counts them.
  Iterations(Draft& whole, ir::CountedLoop loop, Span where, ir::VariableSet used_later);

  Draft& draft;
  ir::Kernel& kernel;
  const Span span;
  Control control;
  ir::VariableSet live;  // What is read after the loop.

  VariableId number;
  VariableId count;  // It may be zero or negative. The control code lowers it to leave some to serial code.
  VariableId counter;
  ExprPtr first;
  ExprPtr step;

  // An iteration starts with what follows from its number, and ends by handing in its part of the results.
  Block opening;
  Block body;
  Block closing;
  ir::VariableSet
      wanted;  // What the planner has added to the body, and will read at the end of an iteration.

  // Control code that takes the results, once all launches are done: first `after`, and then `last`.
  Block after;
  Block last;
  std::map<VariableId, ExprPtr>
      finals;             // Of induction variables and scans, in terms of the values before the loop.
  ir::VariableSet sized;  // The capacities that have been set.
  std::vector<std::string> notes;  // For `explain`.

  ExprPtr read(VariableId variable) const { return ir::read(kernel, variable); }
  // The loop's own counter when so many iterations are done.
  ExprPtr counter_after(const ExprPtr& iterations) const;
  // The whole of one iteration, with more at its end, and perhaps with another body.
  Block cell(const Block& more, const Block* other_body = nullptr) const;
  // The body as a serial loop, to analyse.
  Stmt as_loop() const;
  void note(VariableId variable, const std::string& what);

 private:
  ExprPtr whole_limit(const ir::CountedLoop& loop);
};

}  // namespace percuda::parallel
