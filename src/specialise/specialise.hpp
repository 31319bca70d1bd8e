#pragma once

#include "src/core/core.hpp"
#include "src/ir/ir.hpp"
#include "src/specialise/signature.hpp"

namespace percuda {

// A plain kernel uses typed arrays as only lists can be used, as by putting one in another array.
struct NeedsLists {
  std::vector<std::size_t> arguments;  // Their places among the kernel's inputs.
};

using Specialised = std::variant<ir::Kernel, NeedsLists>;

// Gives each assignment of a kernel its type for these arguments, and spells out Perl's rules as
// conversions and checks. Throws for a wrong rank.
Specialised specialise_kernel(const core::Kernel& kernel, const Signature& signature);

}  // namespace percuda
