#pragma once

// For cells with long loops, where a grid has too few of them to hide the wait for memory, or where each
// walks along a row of its own: a matrix by a vector, the norms of columns, a recursive filter.
//
// Only a part of a trip depends on the trip before. A cell's own thread does that part, in order. Helpers
// compute the rest, the terms, for many trips at once and a slab ahead, and store the results a slab behind.
// Both pass through shared memory. A helper works for one cell, and only within that cell's trips, so it
// loads nothing that the kernel would not.
//
// Barriers must not be under a test, so the body is cut into legs, which the cell's own thread runs between
// its loops. Flags stand for the branches and regions that the cuts go through.

#include <optional>
#include <vector>

#include "src/schedule/polynomial.hpp"
#include "src/schedule/schedule.hpp"

namespace percuda::schedule {

// One loop of a cell.
struct Walk {
  // A place in shared memory for each trip. The output takes it over once the term has been read.
  struct Slot {
    ir::Primitive type;
    std::optional<ir::VariableId> term;
    std::optional<ir::VariableId> output;
  };
  struct Output {
    ir::VariableId value;
    ir::Block store;
  };

  ir::VariableId counter;
  ir::VariableId begin;  // The leg before sets these two, if the cell reaches the loop.
  ir::VariableId end;
  std::vector<ir::VariableId> invariants;  // What the helpers need of the cell's variables.
  ir::Block ahead;                         // Sets the terms, unless the trip is going to fail.
  ir::Block trip;
  std::vector<Output> outputs;  // In the trip's order.
  ir::VariableId stores;        // The trip adds one for each output that it sets.
  std::vector<Slot> slots;
  bool runs_along_trips = true;   // In memory, and so neighbouring helpers take neighbouring trips.
  bool has_own_elements = false;  // Whether neighbouring cells load different ones.
};

struct WalkPlan {
  std::vector<ir::Block> legs;  // One before each walk, and one after the last.
  std::vector<Walk> walks;
  std::vector<Polynomial> strides;  // None may be zero.
};

// The kernel's loops must be counted. It gains the plan's variables, and its body is of no further use.
// Nothing if no loop has work for helpers, or the plan does not suit the call.
std::optional<WalkPlan> plan_walks(ir::Kernel& kernel, const ir::CallShape& call);
bool suits(const ir::Kernel& kernel, const WalkPlan& plan, const ir::CallShape& call);

// With the deepest slabs that fit and that so many trips can fill. Nothing if none fits.
std::optional<Schedule> walk_shape(const WalkPlan& plan, int cells, int helpers, double trips);
// Whether walks should beat one thread for each cell, and tiles.
bool repays_helpers(const WalkPlan& plan, double cells_per_multiprocessor);

}  // namespace percuda::schedule
