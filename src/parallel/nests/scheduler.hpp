#pragma once

#include "src/parallel/nests/steps.hpp"

namespace percuda::parallel::nests {

// The steps with the least span that it can find. Every element sees its operations in the order of the text.
Steps schedule(const Workshop& shop);

}  // namespace percuda::parallel::nests
