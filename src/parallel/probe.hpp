#pragma once

#include <cstdint>

#include "src/ir/ir.hpp"

namespace percuda::parallel {

inline constexpr std::int64_t probed_cells = 8;

// Where the data decides how long a grid's cells run, a few of them are tried. This kernel runs just those.
// It has one more array, in which each leaves the instructions that it took, or else somewhat over `most`.
ir::Kernel probe_of(ir::Kernel grid, std::int64_t most);

}  // namespace percuda::parallel
