#pragma once

#include <cstdint>

#include "runtime/array/array.hpp"

namespace percuda::runtime {

// 0, 1, 2, ... in storage order, by the store rule. Throws Code::DoesNotFit.
ArrayPtr iota(Storage storage, Shape shape);

// Uniform over [0, 1), or over an integer type's range. A seed always gives the same numbers.
ArrayPtr random(Storage storage, Shape shape, std::uint64_t seed);

}  // namespace percuda::runtime
