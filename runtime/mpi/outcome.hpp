#pragma once

#include "runtime/mpi/contribution.hpp"

namespace percuda::mpi {

// Gives the call what one rank would have: its arrays' new contents, what its cells print, and its first
// error, which ends it. False, with nothing changed, if only a run on one rank can tell that.
bool take_outcome(const ir::Kernel& kernel, const runtime::Call& call, std::span<const Report> reports,
                  const Contribution& own);

}  // namespace percuda::mpi
