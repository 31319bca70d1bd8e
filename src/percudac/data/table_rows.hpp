#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace percuda::cli {

struct TableRow {
  std::size_t line = 0;             // Where it starts, from 1.
  std::vector<std::string> fields;  // Without their quotes, or blanks around them.
};

// The tab, semicolon, bar or blank between the numbers of the table, or else `usual`.
char find_separator(std::string_view text, char usual);

// Visits each row that is neither blank nor a `#` comment. A line of just `""`, which is how data frames
// write a missing value in a lone column, is a row with no fields.
void for_each_row(std::string_view text, char separator, const std::function<void(const TableRow&)>& visit);

}  // namespace percuda::cli
