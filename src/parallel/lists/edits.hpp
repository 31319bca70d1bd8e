#pragma once

#include "src/ir/ir.hpp"

namespace percuda::parallel {

// Writes out each splice, repetition and sort of numbers as loops over single items, which every form of list
// has.
void expand_edits(ir::Kernel& kernel);

}  // namespace percuda::parallel
