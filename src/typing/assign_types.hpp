#pragma once

#include "src/core/core.hpp"
#include "src/ir/ir.hpp"
#include "src/typing/signature.hpp"

namespace percuda {

// Gives each assignment of a kernel its type for these arguments, and spells out Perl's rules as
// conversions and checks. Throws for a wrong rank.
ir::Kernel assign_types(const core::Kernel& kernel, const Signature& signature);

}  // namespace percuda
