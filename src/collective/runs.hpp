#pragma once

#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// How a GPU thread takes several neighbouring cells, so that it can load 16 bytes at once.
struct Runs {
  // Elements that follow each other as the cells do, in an array that nothing writes.
  struct Stream {
    ExprPtr array;  // These two read only the counters and what is set outside the nest.
    ExprPtr index;
    VariableId loaded;
  };

  int cells = 1;
  int batch = 1;  // How many runs are loaded before the first is used.
  std::vector<Stream> streams;
  VariableId is_loaded{};  // If it is false, a cell loads for itself.
};

// Makes a short body with no stores read its streams from variables.
Runs load_in_runs(Kernel& kernel, Parallel& nest, int most_cells);

}  // namespace percuda::ir
