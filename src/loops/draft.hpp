#pragma once

// The steps from a counted loop to its plan. Each may throw StaysSerial.

#include "src/loops/flow.hpp"
#include "src/loops/plan.hpp"

namespace percuda::loops {

struct Draft {
  Names& names;
  const Variables& live;  // May be read after the loop.
  Counted loop;
  Plan plan;
  // A cell is these around the trip.
  Block opening;
  Block closing;
  std::vector<Block> verdicts;      // By selection: what ends a cell of its survey.
  std::vector<std::string> traits;  // What the loop does, for `explain`.

  ExprPtr trip_number() const { return read(plan.axes.front().number); }
  Invariants invariants() const { return {loop.trip, {loop.counter}}; }
  Stmt for_each_index(const ExprPtr& length, Span span,
                      const std::function<Stmt(const ExprPtr&)>& body) const {
    const VariableId index = names.declare();
    return {
        span,
        core::Count{index, integer(0), apply(Operator::Subtract, {length, integer(1)}), {body(read(index))}}};
  }
};

// normalise.cpp. Leaves only what a grid kernel can do, but for lists that change their length.
void normalise(Draft& draft);
// Where the loop was left.
bool is_exit(const Stmt& stmt);

// lists.cpp. Turns pushes into stores, and gives each array that a trip builds its final length at once.
void fix_lengths(Draft& draft);

// carried.cpp. Accounts for each scalar that one trip passes to the next, or to what follows the loop.
void classify_scalars(Draft& draft);

// surveys.cpp. Needs the footprint of the whole cell.
void plan_surveys(Draft& draft);

// collapse.cpp. Makes the loop that fills the trip one more axis. False if there is none that could be.
bool add_axis(Draft& draft, Block& outer_trips);

}  // namespace percuda::loops
