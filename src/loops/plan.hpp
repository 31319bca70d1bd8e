#pragma once

// How a loop runs as a grid.
//
// Surveys come first: grids that change nothing, and find where a search ends, what each trip adds to a
// running total, and which trip sets a variable last. Then the cells do the loop's work. Whatever goes wrong
// before the results are handed over, the serial loop runs instead, so an error is always the one that it
// would give.
//
// Variables that the plan has made up get their values from whoever runs it. Most are slots: arrays of one
// element, in which a grid takes or leaves a single value.

#include "src/loops/footprint.hpp"
#include "src/loops/values.hpp"

namespace percuda::loops {

struct Axis {
  VariableId number;  // Of the trip, from 0.
  VariableId trips;
};

// A loop that runs along an axis. Fused loops share theirs.
struct Course {
  std::size_t axis;
  Range range;
};

// A scalar that starts each cell afresh, and is folded into `total[0]` at its end.
struct Reduction {
  VariableId variable;
  Combiner combiner;
  bool use_integer;
  VariableId total;
  std::optional<VariableId> reached;  // Unless every cell defines it: gets 1 if one does.

  bool is_checked_product() const { return combiner == Combiner::Product && !use_integer; }
};

// A scalar that every trip adds the same to.
struct Induction {
  VariableId variable;
  ExprPtr step;
  std::vector<ExprPtr> terms;  // Must be whole numbers.
};

// A running total that the loop reads. The survey fills `amounts`, and each cell starts from its element of
// `starts`.
struct Scan {
  VariableId variable;
  VariableId amounts;
  VariableId starts;
  bool allows_fractions;  // Nothing but a store sees how it is rounded.
};

// A loop that only stores the running totals of an array, and so needs neither survey nor cells.
struct BareScan {
  // Elements of an array, one for each trip.
  struct Stretch {
    VariableId array;
    ExprPtr first;
  };
  Stretch source;
  Stretch target;
  bool is_inclusive;
  std::optional<Stretch> lead;  // The total starts as its first element.
};

// Scalars that end as one trip left them: the first or the last to assign them, of those with the best key.
struct Selection {
  struct Output {
    VariableId variable;
    VariableId array;
  };
  std::optional<Combiner> order;  // Of the keys, if it has them.
  bool takes_last;
  std::vector<Output> outputs;
  // The survey finds `best[0]`; given that as the `goal`, `winner[0]`; given that as the `chosen`, the
  // outputs.
  VariableId best, goal, winner, chosen;
  Block survey;

  std::vector<VariableId> slots() const;
};

// The survey gives `exit[0]` the first trip that leaves the loop. It starts at trip `from`.
struct Search {
  VariableId exit, from;
  Block survey;
};

// What the loop pushes on a list, or the rows that it puts there, go in a buffer first.
struct Sink {
  VariableId list;
  VariableId buffer;
  VariableId cursor;   // An induction or a scan.
  ExprPtr row_length;  // Null for numbers.
  ExprPtr place;       // Where the first goes; null for the end.
};

// An array with a row for each trip, which stands for one that the trip makes.
struct Workspace {
  VariableId rows;
  ExprPtr length;
};

struct Plan {
  Span span;
  Block preamble;  // Assignments that the host makes before it offers the loop.
  std::vector<Axis> axes;
  std::vector<Course> courses;
  Block cell;
  Footprint footprint;

  std::vector<Reduction> reductions;
  std::vector<Induction> inductions;
  std::vector<Scan> scans;
  Block scan_survey;
  std::optional<BareScan> bare_scan;
  std::vector<Selection> selections;
  std::optional<Search> search;
  std::vector<Sink> sinks;
  std::vector<Workspace> workspaces;
  Variables from_zero;  // Made-up scalars.
  Variables shared;     // Arrays that many cells update.
  Variables scratch;    // Arrays that each trip empties first.
  // The serial loop runs the last trip, to leave in its variables what that does.
  bool leaves_last_trip = false;
  std::optional<VariableId> position;  // The host's variable from which the serial loop goes on.
  bool is_fused = false;
  // It is inside a parallel loop, which adds fractions in perl's order on any engine that takes it.
  bool keeps_order = false;

  // A serial loop around grids has no axes, and `cell` is all of it.
  struct Swap {
    VariableId variable;
    // The place among the swaps of the array that it ends with: as the kernel stores it, and as the host gets
    // it.
    VariableId holder, place;
  };
  std::vector<Swap> swaps;
  std::vector<Selection::Output> outputs;

  bool is_time_loop() const { return axes.empty(); }
  // Whether the cells are all there is to it.
  bool is_simple() const;
  // Whether the cells do anything that the surveys have not.
  bool needs_cells() const;
  bool is_own_array(VariableId array) const;
  // Those of the cells. A search and a selection have their own.
  std::vector<VariableId> slots() const;
  // The host's variables that it needs, and those of them that it changes.
  Variables operands() const;
  Variables results() const;
  // Gives each axis its number of trips. False if they cannot be counted, or if fused loops differ in theirs.
  bool count_axes(Values& values) const;
  // The cells as one Nest.
  Block as_nest() const;
};

}  // namespace percuda::loops
