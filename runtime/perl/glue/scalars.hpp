#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// The number or undef that a scalar holds; a string counts if it looks like a number. It runs no magic.
std::optional<percuda_value> scalar_value(pTHX_ SV* sv);

// For messages: "the string 'abc'", "a HASH reference", "undef".
std::string describe(pTHX_ SV* sv);

// Whether reading or writing the value would have to run someone's code, as for a tied or a shared one.
bool has_active_magic(SV* sv);

}  // namespace percuda::perl
