#pragma once

// Perl dies by a longjmp, which skips destructors. So the glue throws, and dies only once `guarded` has
// unwound; and nothing under `guarded` may run Perl code outside an eval.

#include "runtime/perl/glue/perl_api.hpp"
#include "runtime/perl/glue/signal_backlog.hpp"

namespace percuda::perl {

struct Failure {
  std::string text;  // As the library renders a diagnostic.
  bool is_placed = false;
  percuda_status status = PERCUDA_ERROR_NOT_SUPPORTED;
};

[[noreturn]] void fail(const std::string& message, const std::string& help = {});
// Takes over the error.
[[noreturn]] void fail_with(percuda_error* error);

// Calls a function of the C API, and throws its error.
template <class Function, class... Arguments>
void check(Function function, Arguments... arguments) {
  percuda_error* error = nullptr;
  if (function(arguments..., &error) != PERCUDA_OK) fail_with(error);
}

// The exception that is being handled, as a mortal string.
SV* describe_current_exception(pTHX);
// Dies with the text and the line of the program that called us.
[[noreturn]] void die_with(pTHX_ SV* text);

// The text of what `body` throws, or null.
template <class Body>
SV* failure_of(pTHX_ const Body& body) {
  try {
    const SignalBacklog backlog{aTHX};
    body();
    return nullptr;
  } catch (...) {
    return describe_current_exception(aTHX);
  }
}

template <class Body>
auto guarded(pTHX_ const Body& body) {
  SV* text = nullptr;
  try {
    const SignalBacklog backlog{aTHX};
    return body();
  } catch (...) {
    text = describe_current_exception(aTHX);
  }
  die_with(aTHX_ text);
}

}  // namespace percuda::perl
