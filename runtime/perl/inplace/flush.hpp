#pragma once

#include "runtime/perl/inplace/scalars.hpp"

namespace percuda::perl::inplace {

// Does to perl's stacks all that the state has put off. Perl's own ops make the frames.
void flush_state(const Interpreter& interpreter, Scalars& scalars, State& state);

}  // namespace percuda::perl::inplace
