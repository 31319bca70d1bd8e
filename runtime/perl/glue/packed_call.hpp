#pragma once

#include "runtime/perl/glue/perform.hpp"

namespace percuda::perl {

// As `perform`, for a bound kernel and its arguments as perl has them. It adds the outer variables, and lends
// ndarrays. `arguments` may lie on Perl's stack.
SV* call_packed(pTHX_ SV* holder, KernelState& state, Action action, std::span<SV*> arguments);

}  // namespace percuda::perl
