// How much work some code is, before its sizes are known.

#pragma once

#include <string>

#include "src/standalone/versions.hpp"

namespace percuda::standalone {

// The operations for each iteration of the deepest nest of loops whose length is not known.
struct Effort {
  int long_loops = 0;
  double operations = 0;

  void add(Effort other);
  // As pc::Attempt::is_worth takes it.
  std::string as_arguments() const;
};

Effort effort_of(const ir::Block& block);
// The kernel is a grid.
Effort effort_of_cell(const Repertoire& repertoire);

}  // namespace percuda::standalone
