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
//
// If the loop's bounds differ between cells, the block makes the trips that any of them does. Only slabs that
// some cell starts or ends in test each trip.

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
  // Whether the kernel itself loads it in each trip of each cell. If not, it may lie outside its array.
  bool is_certain = false;
  // If `prepared` is not null, that is what shared memory holds. It reads the load as `loaded`.
  ir::VariableId loaded{};
  ir::ExprPtr prepared;
};

// What a trip adds to a sum: two streams, by their numbers, times a factor that is the same for all cells.
struct Product {
  std::size_t by_row;
  std::size_t by_column;
  ir::ExprPtr factor;
};

struct TilePlan {
  // For bounds that differ between cells.
  struct Ragged {
    ir::VariableId begin;  // `before` sets these two, if the cell is wanted.
    ir::VariableId end;
    ir::Block tested_trip;  // Does nothing outside them.
  };

  ir::VariableId counter;
  ir::ExprPtr begin;
  ir::ExprPtr end;
  std::optional<Ragged> ragged;
  std::vector<Stream> streams;
  std::vector<Place> touched;  // What all cells load ahead of the loop, so it must exist.
  std::vector<Place> held;     // What cells keep in registers and store at their end, so no two may share it.

  ir::Block before;  // Gives the variables of `state` their values at the loop's start.
  ir::Block trip;
  ir::Block after;
  std::vector<ir::VariableId> state;  // What each cell takes into the loop or out of it.
  // For each variable that the loop changes, the one from which `after` reads its last value.
  std::vector<std::pair<ir::VariableId, ir::VariableId>> results;
  std::optional<ir::VariableId> is_wanted;   // `before` sets it, if not every cell reaches the loop.
  std::optional<ir::VariableId> has_failed;  // `trip` sets it, if it has checks.
  // If all that the trip does is to add these to a double, which is its one result, and it may reorder them.
  std::vector<Product> products;

  // Whether the trip may meet values that the kernel would keep from it.
  bool runs_on_any_values() const { return is_wanted || has_failed || ragged; }
  bool may_be_triangle() const { return is_wanted && !ragged; }
  int state_words(const ir::Kernel& kernel) const;
  // What a thread holds of the next slab, with the offsets that it loads them from.
  int words_in_flight(const ir::Kernel& kernel, const Schedule& schedule) const;
  int shared_bytes(const Schedule& schedule) const;
};

// The kernel's loops must be counted. It gains the plan's variables, and its body is of no further use. Rows
// and columns are the last two axes. Nothing if the kernel has no such loop, or the plan does not suit the
// call.
std::optional<TilePlan> plan_tiles(ir::Kernel& kernel, const ir::CallShape& call);

// Whether `touched` and `held` are as they must be in this call. The tiles must not be launched otherwise.
bool suits(const ir::Kernel& kernel, const TilePlan& plan, const ir::CallShape& call);

}  // namespace percuda::schedule
