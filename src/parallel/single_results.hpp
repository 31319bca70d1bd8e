#pragma once

#include "src/ir/ir.hpp"

namespace percuda::parallel {

// A recursive sub that is called in list context, as in `map { f($_) }`, returns a new list. If that always
// has one number, which each caller appends to a list of its own, the sub returns the number instead.
void return_single_results(ir::Kernel& kernel);

}  // namespace percuda::parallel
