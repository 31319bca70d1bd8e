#pragma once

#include "runtime/array/array.hpp"
#include "src/percudac/comparison.hpp"

namespace percuda::cli {

// An RGB picture of the array with the most cells that differ, in any contender. A cell is black if it is the
// same, blue if it is tolerated, and otherwise red to yellow by its size. Null if no result is an array of
// numbers.
runtime::ArrayPtr picture_of_differences(const Callee& kernel, const Comparison& comparison);

}  // namespace percuda::cli
