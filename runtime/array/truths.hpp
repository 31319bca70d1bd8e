#pragma once

#include "runtime/array/array.hpp"

namespace percuda::runtime {

// Turns each byte that is not 0 into 1, on the side where the array is. Its storage is U8.
void make_truths(Array& bytes);

}  // namespace percuda::runtime
