#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/prelude/launch_shapes.hpp"
#include "src/prelude/ordered_sum.hpp"
#include "src/schedule/histograms.hpp"
#include "src/schedule/reductions.hpp"
#include "src/schedule/time_loops.hpp"
#include "src/schedule/vector_loads.hpp"

namespace percuda::schedule {

// A kernel whose GPU threads work together. Any number of blocks may run it, as they stride over the cells.
//
// Each nest ends by folding its parts into their totals, which start before it, and their epilogue follows
// it. So the kernel means the same if it runs serially, but for its ordered folds.
struct CollectivePlan {
  // In a time loop, the terms of an ordered sum or product go through a log in device memory.
  struct OrderedFold {
    pc::ordered::Operation operation;
    std::vector<ir::VariableId> terms;  // A cell's own, at its end.
    ir::VariableId total;               // Has the element's value before the nest, and gives it its next.
  };

  struct Nest {
    std::vector<Reduction> reductions;
    bool follows_tree = false;
    VectorLoads runs;
    std::vector<OrderedFold> ordered;
  };

  ir::Kernel kernel;
  // Whether it is serial code around nests, whose blocks must all run at once. If not, it is a grid.
  bool is_time_loop = false;
  bool has_long_cells = false;
  int threads = 0;                       // Of a block.
  std::size_t most_reductions = 0;       // Of one nest.
  std::map<ir::VariableId, Nest> nests;  // By their first counter. Those that only store are missing.
  std::vector<Histogram> histograms;
  Barriers barriers;
  bool has_log = false;
  bool walks_rows = false;  // On a processor, where the cells of a thread are neighbours.

  // The pc::Board is followed by partial totals, and then by any log and the workspace of its folds.
  std::size_t offset_of_log() const;
  std::size_t bytes_of_board() const;
};

// Nothing if the kernel is a grid whose cells have nothing to gather, or has no nest.
std::optional<CollectivePlan> plan_collective(ir::Kernel kernel);

// A grid as a time loop of one step, which folds its ordered sums without the runtime's help. Nothing if it
// has none, or has one that a time loop cannot fold.
std::optional<CollectivePlan> plan_in_order(ir::Kernel grid);

// What decides the blocks and the shared memory of a grid's launch.
pc::Gathering gathering_of(const CollectivePlan& plan);

// In words.
std::string describe_plan(const CollectivePlan& plan);

}  // namespace percuda::schedule
