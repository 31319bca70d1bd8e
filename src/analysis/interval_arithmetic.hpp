#pragma once

#include <span>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// Far past any value, yet safe to add.
inline constexpr Int128 saturation = Int128{1} << 100;

Int128 saturated_product(Int128 left, Int128 right);

// The range of an operation's result, given those of its operands. It is a single value if they all are.
Range result_range(const Expr& operation, std::span<const Range> operands);

// The mathematical result of Add, Subtract or Multiply, or of their wrapping and testing forms.
Range exact_range(Op op, Range left, Range right);

}  // namespace percuda::ir
