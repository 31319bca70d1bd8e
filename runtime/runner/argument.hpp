#pragma once

#include <variant>

#include "runtime/array/array.hpp"

namespace percuda::runtime {

using Argument = std::variant<Scalar, ArrayPtr, UntypedArrayPtr>;

}  // namespace percuda::runtime
