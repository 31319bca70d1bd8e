#pragma once

#include <functional>

#include "src/analysis/call_shape.hpp"
#include "src/ir/ir.hpp"

namespace percuda::ir {

// Roughly what a call does.
struct Work {
  double operations = 0;           // A node of the tree is one, unless it is a division or a function.
  double instructions = 0;         // Those of them that outlive compiling: no checks, leaves or conversions.
  double double_instructions = 0;  // Those of these that are arithmetic on doubles.
  double accesses = 0;             // To elements.
  double nests = 0;                // How many times a parallel nest starts.
  double cells = 0;                // Of all those together.
  double ordered_sums = 0;         // The nests that add up fractions in order.
  double flat_instructions = 0;  // Those in nests with no loop or function, which serial code vectorises too.
  double guessed_loops = 0;      // Those in the text whose trips were not known.

  void add(const Work& other, double times = 1);
};

Work with_longer_cells(Work work, double factor);

struct LoopWork {
  Span span;
  int depth;  // How many loops are around it.
  double visits;
  double trips;
  Work work;  // Of one visit.
};

// Follows the numbers that come from inputs and extents. An inner loop is taken as it is halfway through the
// outer. A nest whose extent depends on elements has `unknown_extent` cells, and any other such loop a few
// trips. A list stands for its length, and its rows are taken to be as long. Inner loops are shown before
// outer ones.
Work estimate_work(const Kernel& kernel, const CallShape& call, double unknown_extent = 1,
                   const std::function<void(const LoopWork&)>& show = {});

// Of the statement itself, without its blocks.
Work work_of_one(const Stmt& stmt);

// Whether the data may decide how long it runs.
bool has_open_ended_loop(const Kernel& kernel);

}  // namespace percuda::ir
