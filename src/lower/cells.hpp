#pragma once

#include <map>

#include "src/core/captures.hpp"
#include "src/core/core.hpp"

namespace percuda::core {

// By variable: the one that refers to its cell.
using Cells = std::map<VariableId, VariableId>;

// Moves these variables into cells, so that a reference to one is an ordinary value. Each time that a
// declaration runs it makes a new cell. All other variables stay plain values.
void move_into_cells(Kernel& kernel, const Cells& cells, const Owners& owners);

}  // namespace percuda::core
