#pragma once

#include <map>
#include <set>

#include "src/analysis/uses.hpp"

namespace percuda::ir {

// Whether the two are the same operations on the same variables.
bool same_form(const Expr& one, const Expr& other);

// Finds what can be computed before a block has run.
class Invariants {
 public:
  explicit Invariants(const Block& block);

  // The same value in terms of what the block does not set, and safe to compute wherever those are known.
  // Null if there is no such form.
  ExprPtr lifted(const ExprPtr& expr) const { return lifted(expr, {}, most_steps); }
  // Likewise, but it may read these too.
  ExprPtr lifted_over(const ExprPtr& expr, const std::set<VariableId>& counters) const {
    return lifted(expr, counters, most_steps);
  }

 private:
  static constexpr int most_steps = 8;

  ExprPtr lifted(const ExprPtr& expr, const std::set<VariableId>& counters, int steps) const;

  std::map<VariableId, ExprPtr> values_;  // Of all that the block sets: null unless that is one assignment.
};

// If the index is the counter, or that plus something that does not read it: that, or zero. Else null.
ExprPtr offset_from(const ExprPtr& index, VariableId counter);

}  // namespace percuda::ir
