// What a plain kernel returns, as a C function can give it back.

#pragma once

#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::standalone {

// One place in the returned list.
struct Result {
  Storage storage;  // Of the number, or of the array's elements.
  bool is_array;    // It is one of the kernel's arrays, or a row of one.
  bool may_be_undef;
};

// Makes each value that the serial code returns the only operand of a Pass. Refuses a list of the kernel's
// own, and a number of values that has no bound.
std::vector<Result> take_results(ir::Kernel& host);

}  // namespace percuda::standalone
