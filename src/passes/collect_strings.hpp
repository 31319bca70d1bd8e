#pragma once

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Adds safepoints, where the strings that are no longer used are collected: at the head of each loop that
// builds any, and after each call. The kernel comes straight from typing, where a U64 variable that outlives
// its statement is a string.
//
// The collector moves strings, and knows only of those in lists. So a safepoint puts its live variables in a
// list, and reads them back. A sub collects only what was made since it was called, which no caller's
// variable can hold.
void collect_strings(Kernel& kernel);

}  // namespace percuda::ir
