#include "src/ir/fault.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace percuda::ir {

std::string describe_cell(std::uint64_t cell, std::span<const std::int64_t> grid) {
  std::string text = ")";
  for (std::size_t axis = grid.size(); axis-- > 0;) {
    text.insert(0, fmt::format("{}${} = {}", axis == 0 ? "(" : ", ", "xyz"[axis], cell % grid[axis]));
    cell /= grid[axis];
  }
  return text;
}

std::string_view text_in(std::string_view pool, std::uint64_t text) {
  return pool.substr(text >> 32, text & UINT32_MAX);
}

Diagnostic describe_fault(const Fault& fault, std::span<const Number> values, std::uint64_t cell,
                          std::span<const std::int64_t> grid, std::string_view pool) {
  constexpr std::size_t longest_string = 200;
  Diagnostic diagnostic{.code = fault.code,
                        .location = locate(fault.span),
                        .message = fault.text[0],
                        .help = fault.help,
                        .guess = fault.guess};
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (std::ranges::count(fault.strings, at) == 0) {
      diagnostic.message += to_perl_string(values[at]);
    } else {
      const std::string_view text = text_in(pool, static_cast<std::uint64_t>(values[at].as_integer()));
      diagnostic.message.append(text.substr(0, longest_string))
          .append(text.size() > longest_string ? "..." : "");
    }
    diagnostic.message += fault.text[at + 1];
  }
  if (!grid.empty()) diagnostic.notes.push_back({std::nullopt, "in the cell " + describe_cell(cell, grid)});
  return diagnostic;
}

}  // namespace percuda::ir
