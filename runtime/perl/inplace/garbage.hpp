#pragma once

// In-place code has put off frames that a DESTROY would see, so it frees only what runs no code as it goes.
// These say whether that holds. They give 1 or 0, for a trace to test.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl::inplace {

IV is_quiet_to_free(pTHX_ SV* sv);
IV are_temporaries_quiet(pTHX);

// For what has passed, and has one count left.
void free_quietly(pTHX_ SV* sv);
// For an array or a hash that has passed.
void empty_quietly(pTHX_ SV* aggregate);

}  // namespace percuda::perl::inplace
