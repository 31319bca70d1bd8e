#pragma once

#include "grammar/vocabulary.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::syntax {

// The text around the place where the parser stopped.
struct Surroundings {
  Span previous_end;  // Just after the last token that was read.
  Span rest;          // From the next token on.
  Span opener;        // The innermost open bracket, if any.
};

Diagnostic describe(grammar::Problem problem, Span culprit);

// Says what was expected and what was found, at the narrowest place.
Diagnostic describe_unexpected(grammar::Problem problem, const Surroundings& around);

}  // namespace percuda::syntax
