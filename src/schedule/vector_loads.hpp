#pragma once

#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// How a GPU thread takes several neighbouring cells, so that it can load 16 bytes at once.
struct VectorLoads {
  // Elements that follow each other as the cells do, in an array that nothing writes.
  struct Stream {
    ir::ExprPtr array;  // These two read only the counters and what is set outside the nest.
    ir::ExprPtr index;
    ir::VariableId loaded;
  };

  int cells = 1;
  int batch = 1;  // How many runs are loaded before the first is used.
  std::vector<Stream> streams;
  ir::VariableId is_loaded{};  // If it is false, a cell loads for itself.
};

// Makes a short body with no stores read its streams from variables.
VectorLoads vectorise_loads(ir::Kernel& kernel, ir::Parallel& nest, int most_cells);

}  // namespace percuda::schedule
