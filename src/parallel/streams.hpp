#pragma once

#include "src/ir/ir.hpp"

namespace percuda::parallel {

// For a plain kernel that draws from Philox: gives each iteration of a counted loop a stream of its own, so
// that how many numbers it draws does not matter to the next. Every engine runs the result, so they all
// agree.
void split_random_streams(ir::Kernel& kernel);

}  // namespace percuda::parallel
