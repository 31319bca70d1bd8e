#pragma once

// In-place code has put off frames that a DESTROY would see, so it frees only inert values: those that run no
// code as they go. These say whether that holds. They give 1 or 0, for a trace to test.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl::inplace {

IV is_inert(pTHX_ SV* sv);
IV are_temporaries_inert(pTHX);

// For an inert value that has one count left.
void free_inert(pTHX_ SV* sv);
// For an inert array or hash.
void empty_inert(pTHX_ SV* aggregate);

}  // namespace percuda::perl::inplace
