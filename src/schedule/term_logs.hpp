#pragma once

// A grid with ordered updates runs as batches of neighbouring cells, so that the memory for their terms is
// bounded. Each batch logs its terms in the serial loop's order, and the runtime folds the logs.

#include <optional>
#include <vector>

#include "src/schedule/ordered_updates.hpp"
#include "src/schedule/polynomial.hpp"

namespace percuda::schedule {

// Makes a grid cover only a box of its cells. It takes two more inputs for each axis: where the box starts,
// and its extent.
ir::Kernel over_a_box(ir::Kernel grid);

struct TermLog {
  TermSequence sequence;
  std::optional<Polynomial> offset;  // Of the element, unless the terms have keys.
  // These are arrays of rank 1 in the logging kernel. A cell has a slot for each site, and fills one that it
  // skips with a term that changes nothing. If sites repeat, its terms go from its entry in `starts` instead.
  ir::ArrayId terms{};
  std::optional<ir::ArrayId> keys;
  std::optional<ir::ArrayId> starts;
  // If the terms are integers: the most that the absolute values of one cell's add up to.
  std::optional<double> most_of_cell;
};

struct LoggingPlan {
  std::vector<TermLog> logs;
  // Both run over a box, and have the same arrays. The second puts the number of each cell's terms in the
  // `starts`, if a log has them, and is a slice of the grid.
  ir::Kernel logging;
  std::optional<ir::Kernel> counting;
  // If all that the cells do is to fold neighbouring elements of an array, which then serve as the log. Its
  // offset reads the counters.
  std::optional<Place> ready_terms;
};

LoggingPlan plan_logging(const ir::Kernel& grid, const std::vector<TermSequence>& sequences);

// Replaces the sequence's updates in a nest, none of which repeats, with assignments to one variable for each
// site. At the end of a cell they hold its terms.
std::vector<ir::VariableId> hold_terms(ir::Kernel& kernel, ir::Parallel& nest, const TermSequence& sequence,
                                       ir::Primitive type);

}  // namespace percuda::schedule
