#pragma once

#include <vector>

#include "src/core/core.hpp"
#include "src/lower/names.hpp"

namespace percuda {

enum class KernelForm { Grid, Plain };

// Throws for a name that means nothing, and for Perl outside the subset, with a note for each further place.
core::Kernel lower(const NamedSub& kernel, KernelForm form, const std::vector<int>& block, Names& names);

}  // namespace percuda
