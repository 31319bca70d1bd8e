#pragma once

// A schedule of a nest: steps that run one after another. The coordinates of a step are parameters in the
// instances of its pieces, so each value of them picks some iterations.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/parallel/nests/graph.hpp"

namespace percuda::parallel::nests {

struct Progression {
  ExprPtr first;
  ExprPtr count;
  ExprPtr stride;
};

struct Step {
  enum class Kind {
    Grid,    // Its cells are independent. Each runs its iterations in the order of the text.
    Tiles,   // The same, with few and large cells, for a processor's cores.
    Loop,    // Runs the body for each value of its one coordinate, in order.
    Teams,   // Its cells are independent. The threads of one block of a GPU run the body of each.
    Choice,  // Runs the body on a GPU, or if the condition holds. Else it runs the `otherwise`.
  };

  Kind kind;
  std::vector<VariableId> coordinates;
  Pieces pieces;
  std::vector<Step> body;
  std::vector<Step> otherwise;
  ExprPtr condition;
  // The values of its one coordinate, if they do not follow from the pieces.
  std::optional<Progression> values;
  std::optional<std::size_t> span;  // If tiles hide it.
  bool is_staged = false;           // The teams work on copies in shared memory.
  bool needs_barrier = true;        // In a team: the next step may need what it has done.
};

using Steps = std::vector<Step>;

template <class Tree, class Visit>
void for_each_step(Tree& steps, const Visit& visit) {
  for (auto& step : steps) {
    visit(step);
    for_each_step(step.body, visit);
    for_each_step(step.otherwise, visit);
  }
}

// The longest chain of work that cannot be shared grows as this power of the size.
std::size_t span_of(const Steps& steps);

// What has been done to a nest, for `explain`.
enum class Technique { Privatisation, Copy, SilentStores, Blocking, Panels, Wavefront, TimeTiling };

// What the makers of steps have in common.
struct Workshop {
  const Site& site;
  Nest& nest;
  const Dependences& dependences;
  std::set<Technique>& techniques;

  VariableId coordinate(std::string name) const {
    return ir::add_variable(site.kernel, std::move(name), Primitive::I64);
  }
};

}  // namespace percuda::parallel::nests
