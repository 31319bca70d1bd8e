#pragma once

// Takes statements out of the host code, as a draft with dense arrays that the analyses can work on.

#include <vector>

#include "src/analysis/liveness.hpp"
#include "src/parallel/draft.hpp"

namespace percuda::parallel {

// What is known of the host code where the statements start.
struct Surroundings {
  const ir::Kernel& host;
  const std::vector<ir::Range>& ranges;        // Of each variable, anywhere.
  const std::vector<ir::Assign>& definitions;  // Assignments, in order, that would still give the same.
  Assumptions assumed;
};

// The statements are one loop, several with what is between them, a serial loop around parallel ones, or a
// nest whose loops may all be reordered.
enum class Form { Loop, Neighbours, TimeLoop, Nest };

// Each of the `results` is passed back, in that order.
OrRefusal<Draft> draft_of(const Surroundings& around, ir::Block statements,
                          const std::vector<ir::VariableId>& results, Form form);

}  // namespace percuda::parallel
