#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "src/ir/ir.hpp"

namespace percuda::ir {

// "($x = 2, $y = 0)" for the cell at this place in perl's order.
std::string describe_cell(std::uint64_t cell, std::span<const std::int64_t> grid);

// The error of a Check that failed. `grid` is empty if that was outside a parallel loop, and `pool` holds the
// call's strings.
Diagnostic describe_fault(const Fault& fault, std::span<const Number> values, std::uint64_t cell,
                          std::span<const std::int64_t> grid, std::string_view pool = {});

// The bytes of a string.
std::string_view text_in(std::string_view pool, std::uint64_t text);

}  // namespace percuda::ir
