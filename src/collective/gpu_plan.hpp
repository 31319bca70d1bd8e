#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/collective/histograms.hpp"
#include "src/collective/reductions.hpp"
#include "src/collective/runs.hpp"
#include "src/collective/steps.hpp"

namespace percuda::ir {

// A kernel whose GPU threads work together. Any number of blocks may run it, as they stride over the cells.
//
// Each nest ends by folding its parts into their totals, which start before it, and their settlement follows
// it. So the kernel means the same if it runs serially.
struct CollectivePlan {
  struct Nest {
    std::vector<Reduction> reductions;
    bool follows_tree = false;
    Runs runs;
  };

  Kernel kernel;
  // Whether it is serial code around nests, whose blocks must all run at once. If not, it is a grid.
  bool has_steps = false;
  bool has_long_cells = false;
  int threads = 0;                   // Of a block.
  std::size_t most_reductions = 0;   // Of one nest.
  std::map<VariableId, Nest> nests;  // By their first counter. Those that only store are missing.
  std::vector<Histogram> histograms;
  Barriers barriers;
};

// Nothing if the kernel is a grid whose cells have nothing to gather, or has no nest.
std::optional<CollectivePlan> plan_collective(Kernel kernel);

// In words.
std::string describe(const CollectivePlan& plan);

}  // namespace percuda::ir
