#pragma once

#include <map>

#include "src/loops/draft.hpp"

namespace percuda::loops {

// Of the arrays that a trip makes, and that have one name.
using Lengths = std::map<VariableId, ExprPtr>;

// Whether the value is one of those arrays.
bool is_row(const Expr& value, const Lengths& lengths);

// Turns what the trip adds to lists from outside into stores in their buffers. `assigned` are the variables
// that the trip assigned as it was written. Throws StaysSerial.
void fill_sinks(Draft& draft, const Lengths& lengths, const Variables& assigned);

}  // namespace percuda::loops
