#pragma once

#include <cstddef>
#include <span>

#include "src/percudac/results.hpp"

// What the values of a call are inside a perl.
namespace percuda::cli {

// Perl takes over 30 bytes for an element, and would spend its time on making them.
inline constexpr std::size_t most_elements_for_perl = std::size_t{1} << 24;

// In arrays of every kind, and in those that have no type.
std::size_t count_elements(std::span<const runtime::Argument> values);
std::size_t count_perl_elements(std::span<const runtime::Argument> values);

// An estimate of what the Perl module spends on reading the scalars of these arguments, on changing those
// that the call wrote, and on making those that it returned. Typed arrays cost nothing.
double seconds_on_perl_scalars(std::span<const runtime::Argument> arguments, const Results& results);

}  // namespace percuda::cli
