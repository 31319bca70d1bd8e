#pragma once

// For a loop whose loads each ignore an axis of the grid: a matrix product, a table of distances, all pairs
// of bodies. A block takes a tile of cells, and each thread a few of them, whose variables it keeps in
// registers. The block copies a slab of trips of each load to shared memory while it works through the slab
// before.
//
// No thread may leave before a barrier, so the loop runs for every cell of the tile and has no effect. A cell
// past the grid's edge repeats the last one. A check that fails only marks its thread, which then runs its
// cells again as they were written. Every other thread runs the body with the loop's results in the loop's
// place.

#include <optional>
#include <utility>
#include <vector>

#include "src/schedule/polynomial.hpp"
#include "src/schedule/schedule.hpp"

namespace percuda::schedule {

// A load that passes through shared memory.
struct Stream {
  enum class Varies { ByRow, ByColumn, Never };

  Place place;
  Varies varies;
  bool runs_along_trips;   // In memory, and so neighbouring threads copy neighbouring trips.
  ir::VariableId element;  // Stands for the load in the trip.
  // What shared memory holds. If it is not the element's type, the trip reads the element only to convert it.
  ir::Primitive held;
};

struct TilePlan {
  ir::VariableId counter;
  Polynomial begin;
  Polynomial end;
  std::vector<Stream> streams;
  std::vector<Place> touched;  // What the loop may load though the kernel would not, so it must exist.
  std::vector<Place> held;     // What cells keep in registers and store at their end, so no two may share it.

  ir::Block before;  // Gives the variables of `state` their values at the loop's start.
  ir::Block trip;
  ir::Block after;
  std::vector<ir::VariableId> state;  // What each cell takes into the loop or out of it.
  // For each variable that the loop changes, the one from which `after` reads its last value.
  std::vector<std::pair<ir::VariableId, ir::VariableId>> results;
  std::optional<ir::VariableId> is_wanted;   // `before` sets it, if not every cell reaches the loop.
  std::optional<ir::VariableId> has_failed;  // `trip` sets it, if it has checks.

  int state_words(const ir::Kernel& kernel) const;
  int shared_bytes(const Schedule& schedule) const;
};

// The kernel's loops must be counted. It gains the plan's variables, and its body is of no further use. Rows
// and columns are the last two axes. Nothing if the kernel has no such loop, or the plan does not suit the
// call.
std::optional<TilePlan> plan_tiles(ir::Kernel& kernel, const ir::CallShape& call);

// Whether all that the tiles load exists in this call. They must not be launched otherwise.
bool suits(const ir::Kernel& kernel, const TilePlan& plan, const ir::CallShape& call);

}  // namespace percuda::schedule
