#include "src/ir/fault.hpp"

#include <fmt/core.h>

namespace percuda::ir {

std::string describe_cell(std::uint64_t cell, std::span<const std::int64_t> grid) {
  std::string text = ")";
  for (std::size_t axis = grid.size(); axis-- > 0;) {
    text.insert(0, fmt::format("{}${} = {}", axis == 0 ? "(" : ", ", "xyz"[axis], cell % grid[axis]));
    cell /= grid[axis];
  }
  return text;
}

Diagnostic describe_fault(const Fault& fault, std::span<const Number> values, std::uint64_t cell,
                          std::span<const std::int64_t> grid) {
  Diagnostic diagnostic{
      .code = fault.code, .location = locate(fault.span), .message = fault.text[0], .help = fault.help};
  for (std::size_t at = 0; at < values.size(); ++at) {
    diagnostic.message += to_perl_string(values[at]) + fault.text[at + 1];
  }
  if (!grid.empty()) diagnostic.notes.push_back({std::nullopt, "in the cell " + describe_cell(cell, grid)});
  return diagnostic;
}

}  // namespace percuda::ir
