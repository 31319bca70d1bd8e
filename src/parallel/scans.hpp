#pragma once

// Running totals that the loop reads. An inspector stores what each iteration adds, a prefix sum of that
// gives each its start, and then the iterations are independent. A filter is such a loop: its cursor is the
// total.

#include "src/parallel/inspector.hpp"
#include "src/parallel/scalars.hpp"

namespace percuda::parallel {

// Takes each scan's variable out of the unknowns.
std::optional<Refusal> plan_scans(Iterations& loop, std::vector<Scan> scans, Unknowns& unknowns);

// If all that the loop does is to store the running totals of one array in another, emits that one prefix sum
// and empties the body.
bool plan_as_one_scan(Iterations& loop, const Scan& scan, const Block& entry);

}  // namespace percuda::parallel
