#pragma once

// The innermost loops of serial code that the vector units can take.

#include <optional>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// A loop that only adds doubles to a variable, with terms that come from along memory.
struct SerialSum {
  VariableId total;
  ExprPtr term;  // It reads the counter, and nothing else that the loop sets.
};

std::optional<SerialSum> find_serial_sum(const Kernel& kernel, const For& loop);

}  // namespace percuda::ir
