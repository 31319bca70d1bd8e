#pragma once

#include "src/ir/ir.hpp"

namespace percuda::parallel {

// Scalar replacement of aggregates. A record or a short array that an iteration makes becomes a variable for
// each of its fields, if it is used only with constant subscripts, is put in no list, and is changed only
// while one variable has it. A variable that may hold a shared record instead, which nothing changes, gets
// copies of its fields.
void split_small_records(ir::Kernel& kernel);

}  // namespace percuda::parallel
