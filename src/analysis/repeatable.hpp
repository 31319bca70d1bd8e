#pragma once

#include <optional>
#include <set>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Whether a run that failed at this place may have stored to an argument that the kernel also loads from. If
// not, the sub can be run again from its start: it will meet the same data, and make the same stores.
bool may_have_changed_input(const Kernel& kernel, const std::optional<Location>& failure);

// Whether a check of the kernel or of its subs guards a guess.
bool has_guards(const Kernel& kernel);

// The errors that the block's checks may end it with.
std::set<Code> failures_of(const Block& block);

}  // namespace percuda::ir
