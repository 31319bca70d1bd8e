#pragma once

#include "src/core/core.hpp"
#include "src/lower/names.hpp"

namespace percuda {

// Turns a kernel and the helpers that it calls into Core Perl. Throws for an unknown name and for
// whatever is outside the subset.
core::Kernel lower(const NamedSub& kernel, Names& names);

}  // namespace percuda
