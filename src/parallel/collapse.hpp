#pragma once

#include "src/parallel/iterations.hpp"

namespace percuda::parallel {

struct Nest {
  std::vector<ir::Parallel::Axis> axes;
  Block body;
  std::vector<Span> collapsed;
};

// Makes axes of the loops that the body ends with, to a depth of `levels` in all, where each cell can repeat
// what comes before them. `whole` is the loop as the references were found in it. The `restarted` variables
// may start afresh in each cell.
Nest collapse(Iterations& loop, const Stmt& whole, const ir::References& references, std::size_t levels,
              const ir::VariableSet& restarted);

}  // namespace percuda::parallel
