#pragma once

#include <map>

#include "src/loops/tree.hpp"

namespace percuda::loops {

// The counter starts at `first`, and goes by `step` for as long as `counter test limit` holds.
struct Range {
  ExprPtr first;
  ExprPtr step;
  Operator test;
  ExprPtr limit;
};

struct Counted {
  VariableId counter;
  Range range;
  Block trip;  // Without the test and the step.
};

// Starts each region at the first statement that may leave it, and drops those that none does.
void tighten_regions(Block& block);
// The loop that the statement is, or that is all of its region; else null.
const Stmt* loop_in(const Stmt& stmt);

// Knows a Count, and a Loop with tight regions that starts with a test of its counter and ends with the step.
// There `first` reads the counter itself, and the trip starts by evaluating the limit.
std::optional<Counted> as_counted(const Stmt& stmt);

// What is the same on every trip of a loop.
class Invariants {
 public:
  // A counter is among the `varying`, unless answers may be in terms of it.
  Invariants(const Block& trip, const Variables& varying);

  // The value as an expression that can be evaluated before the loop; null if there is none. Arrays are taken
  // to be rectangular, and to keep their shapes.
  ExprPtr before_loop(const ExprPtr& expr) const;
  // How many trips an inner Count makes, in the same way.
  ExprPtr trips_of(const core::Count& count) const;

 private:
  ExprPtr resolve(const ExprPtr& expr, bool is_measured, int& patience) const;

  std::map<VariableId, ExprPtr> values_;  // Of all that a trip assigns; null unless it has only one.
};

// What a statement adds to some total, if it does: null if the amount varies.
using AmountOf = std::function<std::optional<ExprPtr>(const Stmt&)>;
// What the whole block adds, if that is the same each time it runs; else null.
ExprPtr total_of(const Block& block, const Invariants& invariants, const AmountOf& amount_of);

}  // namespace percuda::loops
