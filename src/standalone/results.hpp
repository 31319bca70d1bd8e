// What a plain kernel returns, as a C function can give it back.

#pragma once

#include <vector>

#include "src/ir/ir.hpp"

namespace percuda::standalone {

// One place in the returned list.
struct Result {
  enum class Kind {
    Number,
    Argument,  // One of the arrays that the kernel was called with, or a row of one.
    List,      // An array of the kernel's own.
  };

  Kind kind;
  Storage storage;  // Of the number, or of the argument's elements.
  bool may_be_undef;
};

// Makes each value that the serial code returns the only operand of a Pass. If their number has no bound, the
// one value is a list of them all.
std::vector<Result> take_results(ir::Kernel& host);

}  // namespace percuda::standalone
