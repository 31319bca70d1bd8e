#pragma once

#include "src/loops/plan.hpp"

namespace percuda::loops {

// Nothing unless each cell does no more than add an element to the plan's one total, and store that.
std::optional<BareScan> find_bare_scan(const Plan& plan);

}  // namespace percuda::loops
