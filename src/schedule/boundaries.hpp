#pragma once

#include <vector>

#include "src/schedule/polynomial.hpp"

namespace percuda::schedule {

// Turns the grid's body into that of its interior: it settles each test that comes out the same way for all
// but the cells near an edge in this call, and so each clamp, wrap and index check. The new body is right, in
// any call, for the cells where none of the returned margins is negative. Each has a constant stride along
// each axis.
std::vector<Polynomial> remove_boundaries(ir::Kernel& kernel, const ir::CallShape& call);

// Whether the margin leaves out no more than the cells near an edge.
bool holds_inside(const ir::Kernel& kernel, const Values& values, const Polynomial& margin);

}  // namespace percuda::schedule
