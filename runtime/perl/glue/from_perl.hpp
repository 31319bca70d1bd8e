#pragma once

#include "runtime/perl/glue/dense.hpp"
#include "runtime/perl/glue/rows.hpp"

namespace percuda::perl {

// Copies a nested Perl array into the narrowest of the lists' types that holds it. If it is written, this
// also makes sure that writing it back cannot fail.
Dense read_nested(pTHX_ const Operand& operand, Sharing& sharing);

// Whether the array, or one that it holds, has a hash or a string. One that looks like a number counts only
// if `spelling_matters`.
bool holds_other_data(pTHX_ AV* array, bool spelling_matters);
// Whether it holds a string such as "0.0", at any depth.
bool holds_true_zero(pTHX_ AV* array);

// The same as read_nested, for a typed array: an undef is an error.
ArrayHandle read_typed(pTHX_ AV* array, percuda_type type);

}  // namespace percuda::perl
