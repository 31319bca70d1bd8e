#pragma once

// In-place code: hot loops and subs become machine code that works on perl's own data, and has perl do any op
// that it does not know. docs/contributing/architecture.md has the design. These are the ways in.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl::inplace {

class Compiler;

// Once for each interpreter: as the module loads, and in a new thread.
void start(pTHX);
void start_in_thread(pTHX);
// Null where nothing is compiled in place: under taint checks, and as perl exits.
Compiler* compiler_of(pTHX);
// Whether hot code will really be compiled.
bool is_available(pTHX);

// These have ops count their visits, and go into compiled code once there is some.
void hook_op(pTHX_ OP* op);
void hook_loops(pTHX_ OP* root);
// For a marked sub and those that it calls by name, whose loops may be hot long before its own.
void hook_with_helpers(pTHX_ CV* code);
// For all subs and files that perl compiles from now on.
void hook_everything(pTHX);

// What perl would call for the op, but for our hook.
Perl_ppaddr_t function_of(const OP* op);

}  // namespace percuda::perl::inplace
