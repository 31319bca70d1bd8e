#pragma once

// A call from Perl. With Perl arrays and PerCUDA::Arrays it runs no Perl code once the kernel is bound; PDL
// and the perl engine take a turn through the module, which comes back by `perform`. These functions may die.

#include "runtime/perl/glue/arguments.hpp"

namespace percuda::perl {

// The Perl code hands these back as it got them, and knows the first two by their numbers.
enum class Action { Run = 0, Compile = 1, ListCuda = 2, Explain = 3, RunForScalar = 4 };

// Pushes the call's results. `arguments` may lie on Perl's stack, even above its top.
void call_kernel(pTHX_ SV* holder, Action action, std::span<SV*> arguments, U8 context);

// For a bound kernel, and values among which is no ndarray. Returns the text that the action asks for, or a
// reference to what a plain kernel returned, or undef.
SV* perform(pTHX_ SV* holder, Action action, Values values);

}  // namespace percuda::perl
