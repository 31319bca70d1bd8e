#pragma once

// A call from Perl. With Perl arrays and PerCUDA::Arrays it runs no Perl code once the kernel is bound; PDL
// and a grid on the perl engine take a turn through the module, which comes back by `perform`. These
// functions may die.

#include "runtime/perl/glue/perform.hpp"

namespace percuda::perl {

struct Frame {
  U8 context;
  bool shares_arguments;  // As in `&name;`, which gives the sub its caller's @_.
};

KernelState& state_with_options(pTHX_ SV* holder);
// Binds the kernel. If it is refused, this dies, or gives false where perl may run it.
bool is_compiled(pTHX_ SV* holder, KernelState& state);
// Pushes the results, or else returns false to leave the call to perl.
bool try_to_run(pTHX_ SV* holder, KernelState& state, std::span<SV*> arguments, U8 context);

// For a call of a :Kernel sub itself. It pushes the results, or returns false if perl is to go on into the
// sub's body.
bool call_sub(pTHX_ CV* code, std::span<SV*> arguments, Frame frame);
// The same under PerCUDA::Auto, which packs a sub only once one of its calls has been long.
bool call_unmarked_sub(pTHX_ CV* code, std::span<SV*> arguments, U8 context);

// For a runner's method. It pushes the results. `arguments` may lie on Perl's stack, even above its top.
void call_runner(pTHX_ SV* holder, Action action, std::span<SV*> arguments, U8 context);

// Compiles the kernel's text, unless perl would run it anyway.
void check_text(pTHX_ SV* holder);

}  // namespace percuda::perl
