#pragma once

// Tries a plan's test on made-up values, to tell a loop that can pass it from one that never will. No launch
// relies on the outcome.

#include "src/loops/dependence.hpp"
#include "src/loops/plan.hpp"

namespace percuda::loops {

class Sampler {
 public:
  // `known` has the values of the kernel's inputs, if there is a call; it may be null.
  Sampler(const core::Kernel& kernel, Values* known);

  // What one set of values leads to: for each array that cells may meet in, where.
  using Trial = std::map<VariableId, Conflict>;
  // Only those in which the loops make the most trips. None if they cannot be counted.
  std::vector<Trial> try_out(const Plan& plan) const;

 private:
  class Guess;
  struct Definition {
    ExprPtr value;
    bool changes = false;
  };

  std::map<VariableId, Definition> definitions_;
  Values* known_;
};

}  // namespace percuda::loops
