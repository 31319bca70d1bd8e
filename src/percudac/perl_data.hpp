#pragma once

#include <cstddef>
#include <span>

#include "src/percudac/results.hpp"

// What the values of a call are inside a perl.
namespace percuda::cli {

// In arrays of every kind.
std::size_t count_elements(std::span<const runtime::Argument> values);

// An estimate of what the Perl module spends on reading the scalars of these arguments, on changing those
// that the call wrote, and on making those that it returned. Typed arrays cost nothing.
double seconds_on_perl_scalars(std::span<const runtime::Argument> arguments, const Results& results);

}  // namespace percuda::cli
