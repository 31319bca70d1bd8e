#pragma once

#include <string>
#include <variant>

#include "src/ir/ir.hpp"

namespace percuda::schedule {

// The grid over a box, if boxes of its cells may run apart, each with a copy of the arrays that it marks as
// written, and give the bits of one launch once their stores are put together and their updates merged. Else
// the reason. A grid that needs an inspector is taken to have passed it.
std::variant<ir::Kernel, std::string> plan_distribution(ir::Kernel grid);

}  // namespace percuda::schedule
