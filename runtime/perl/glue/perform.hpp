#pragma once

#include "runtime/perl/glue/arguments.hpp"

namespace percuda::perl {

// The Perl code hands these back as it got them, and knows the first two by their numbers.
enum class Action { Run = 0, Compile = 1, ListCuda = 2, Explain = 3, RunForScalar = 4, RunInVoid = 5 };

inline bool is_run(Action action) {
  return action == Action::Run || action == Action::RunForScalar || action == Action::RunInVoid;
}

// Whether perl can run a call that compiled code does not finish. That then either does just what perl would,
// or ends in a refusal with nothing changed.
bool is_transaction(pTHX_ SV* holder, const KernelState& state);

// For a bound kernel, and values among which is no ndarray. Returns the text that the action asks for, or a
// reference to what a plain kernel returned, or a refusal, or undef. It dies of any other error.
SV* perform(pTHX_ SV* holder, KernelState& state, Action action, Values values);

// Has the `perform` of PerCUDA/MODULE.pm do the same.
SV* perform_in(pTHX_ std::string_view module, SV* holder, Action action, Values values);

}  // namespace percuda::perl
