#pragma once

#include <optional>
#include <set>
#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Whether a run that failed at this place may have stored to an argument that the kernel also loads from. If
// not, the sub can be run again from its start: it will meet the same data, and make the same stores.
bool may_have_changed_input(const Kernel& kernel, const std::optional<Location>& failure);

// Whether a call that fails so may run again: in a wider form, or in perl. A value that is too large for its
// typed array is so in any form.
bool leads_to_second_run(Code code, Guess guess);

// By array: whether it must be put back for that, as a load from it and a store to it may both come first.
std::vector<bool> arrays_to_save(const Kernel& kernel);

// The errors that the block's checks may end it with.
std::set<Code> failures_of(const Block& block);

}  // namespace percuda::ir
