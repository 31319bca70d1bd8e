#pragma once

#include <set>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Perl computes with whole doubles as integers, exactly, up to 2**64. These are the nodes of a plain kernel
// or of one sub that may round where perl would not: `+`, `-`, `*` and `**` of doubles, and conversions of
// large integers for a sum. Serial code tests each as it computes it, with `pc::may_be_rounded`.
//
// Left out are operations on typed floats or on a constant fraction, and those whose result only goes there.
std::set<const Expr*> find_rounding_suspects(const Kernel& function);

// If it is a sum of squares: itself, its terms and their bases. One test of the sum's size serves for them
// all.
std::set<const Expr*> parts_no_larger_than(const Expr& sum);

// What ends the kernel if that test fails.
Fault rounding_fault(Span span);

}  // namespace percuda::ir
