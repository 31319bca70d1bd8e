#pragma once

// Variables that a loop adds to, multiplies, or combines bits into.

#include <map>

#include "src/parallel/recurrences.hpp"
#include "src/parallel/scalars.hpp"

namespace percuda::parallel {

// A variable that goes from one iteration to the next, with its flag if that may start false.
struct Carried {
  VariableId variable;
  std::optional<VariableId> flag;
};

struct Accumulation {
  VariableId variable;
  std::map<const Stmt*, std::vector<Step>> sites;  // The body's assignments to it.
  Step sample;
  bool depends_on_itself = false;  // Its value decides whether a step is taken.
  bool repeats = false;            // An iteration may take several steps.

  bool can_be_scanned(const ir::Kernel& kernel) const;
};

std::optional<Accumulation> find_accumulation(const Iterations& loop, VariableId variable);
// Whether, while the flag is false, the variable becomes just the term.
bool starts_from_first_term(const Iterations& loop, const Carried& carried);

// Replaces each step with an Update of a slot. With a `flag` that is false, that starts from the identity.
void reduce(Iterations& loop, const Accumulation& sum, std::optional<VariableId> flag);
// Has each step go into the iteration's amount too.
Scan prepare_scan(Iterations& loop, const Accumulation& sum);

}  // namespace percuda::parallel
