#pragma once

// For a grid whose cells should go through a loop together: a product, or a walk down columns. The body is
// cut into phases at such loops. Each phase runs for a whole block of cells, which keep their variables in
// scratch memory until the next. A loop runs strip by strip, so a product packs each strip of its operands
// once for the block, and a walk sweeps wide pieces of a few rows. Each cell keeps its order of operations.

#include <cstddef>
#include <optional>
#include <vector>

#include "src/passes/cpu_schedule.hpp"
#include "src/schedule/cpu_products.hpp"

namespace percuda::schedule {

// A For that runs from one end of a strip to the other. Those are variables that the printer sets.
struct SharedLoop {
  std::size_t position;  // In the cell's statements.
  ir::VariableId begin;  // The cell's own bounds, which the statements before assign.
  ir::VariableId end;
  bool is_ragged;  // They may differ between cells, so the body is under an If.
  int strip;
  std::vector<Panel> panels;  // If it is a product.
};

// The grid's body is one Region, which holds the cell's statements.
struct Phases {
  ir::CpuSchedule schedule;  // A product has a band, and its register tile has `jammed_rows`.
  std::vector<SharedLoop> loops;
};

// Nothing, and no change, if no loop gains by it. `register_bytes` is the size of the vector register file.
std::optional<Phases> cut_into_phases(ir::Kernel& kernel, std::size_t lane_axis, int register_bytes);

const ir::Region& cell_of(const ir::Kernel& phased);
// What the cells have to keep after the statement at that position.
ir::VariableSet state_after(const ir::Kernel& phased, std::size_t position);

}  // namespace percuda::schedule
