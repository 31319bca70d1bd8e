#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// Puts an operation in front of the sub's first, which runs the kernel in place of the body. Unlike a
// replaced glob, it catches anonymous and lexical subs, closures, and references that were taken earlier.
void hook_sub(pTHX_ CV* code);

// Calls `work`, during which `code` and the holder's helpers run their Perl bodies, even if they are kernels.
void with_own_bodies(pTHX_ SV* holder, CV* code, SV* work);

// Perl 5.36 and 5.38 take the attribute of any `my` that follows a signature for a misplaced one of the sub,
// and die. From now on they do not.
void allow_variable_attributes(pTHX);

}  // namespace percuda::perl
