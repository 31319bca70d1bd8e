#pragma once

#include "src/ir/ir.hpp"

namespace percuda::parallel {

// Turns each hash that an iteration makes and fills by whole numbers, such as a search's `%seen`, into three
// arrays: its values, its keys, and an open table of their places. A hash that is used in any other way stays
// as it is.
void expand_private_hashes(ir::Kernel& kernel);

}  // namespace percuda::parallel
